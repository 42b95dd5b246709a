//! The one thing that the store asks of a database: to run a few statements as a transaction.

mod postgres;
mod sqlite;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use postgres::Postgres;
use sqlite::Sqlite;
use tokio::sync::oneshot;

/// The `--store` that keeps nothing.
pub const MEMORY: &str = "memory";

/// A parameter, or a cell of a result.
#[derive(Debug)]
pub enum Value {
    Integer(i64),
    Text(String),
    /// What a damaged row may hold in place of either.
    Other,
}

impl Value {
    pub fn integer(&self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(*number) } else { None }
    }

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

pub type Row = Vec<Value>;

/// SQL that both databases understand, with `$1`, `$2`, … first used in that order.
pub struct Statement {
    sql: Cow<'static, str>,
    values: Vec<Value>,
    is_required: bool,
}

impl Statement {
    pub fn new(sql: impl Into<Cow<'static, str>>, values: Vec<Value>) -> Self {
        Self { sql: sql.into(), values, is_required: false }
    }

    /// Makes the whole transaction fail with `Fault::Unmatched` if this gives no row.
    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    fn accept(&self, rows: Vec<Row>) -> Result<Vec<Row>, Fault> {
        if self.is_required && rows.is_empty() { Err(Fault::Unmatched) } else { Ok(rows) }
    }
}

/// What the databases spell differently.
pub struct Dialect {
    /// Gives a row if the table `$1` exists. Absent where any writer may ask to create tables.
    pub table_exists: Option<&'static str>,
    /// The JSON list `$1`, as a table with the column `value`.
    pub elements: &'static str,
    /// The operator that matches a pattern, with letter case. It is twice as quick as `strpos`.
    pub matches: &'static str,
    /// The pattern for any text that contains this one.
    pub containing: fn(&str) -> String,
    /// Ends a query whose rows must not be deleted before the transaction ends.
    pub pinned: &'static str,
    /// Ends a table whose rows are to lie in the order of their keys.
    pub clustered: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    /// Refused when the store is full.
    Grows,
    Shrinks,
    /// Replicas that start together take turns at this.
    CreatesTables,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("a key is already taken")]
    Duplicate,
    #[error("a reference would dangle")]
    Reference,
    #[error("a row is not as it was expected to be")]
    Unmatched,
    #[error("the database did not answer in {0:?}")]
    Late(Duration),
    #[error("{0}")]
    Full(String),
    #[error("{0}")]
    Damaged(String),
    #[error("{0}")]
    Unavailable(String),
}

impl Fault {
    fn unavailable(cause: impl ToString) -> Self {
        Self::Unavailable(cause.to_string())
    }
}

impl From<oneshot::error::RecvError> for Fault {
    fn from(_: oneshot::error::RecvError) -> Self {
        Self::unavailable("its task failed")
    }
}

/// A transaction, and the way back to whoever asked for it.
struct Work {
    effect: Effect,
    statements: Vec<Statement>,
    reply: oneshot::Sender<Outcome>,
}

type Outcome = Result<Vec<Row>, Fault>;

impl Work {
    fn new(effect: Effect, statements: Vec<Statement>) -> (Self, oneshot::Receiver<Outcome>) {
        let (reply, outcome) = oneshot::channel();
        (Self { effect, statements, reply }, outcome)
    }

    fn is_abandoned(&self) -> bool {
        self.reply.is_closed()
    }

    fn answer(self, outcome: Outcome) {
        // Its caller may have left.
        let _ = self.reply.send(outcome);
    }
}

pub enum Database {
    Sqlite(Sqlite),
    Postgres(Arc<Postgres>),
}

impl Database {
    /// `capacity` bounds the store that lives in memory.
    pub async fn open(location: &str, capacity: usize) -> Result<Self, Fault> {
        match location.split_once("://") {
            Some(("postgres" | "postgresql", _)) => {
                Postgres::open(location).await.map(Self::Postgres)
            }
            Some(_) => Err(Fault::Unavailable("only postgres:// URLs are understood".into())),
            None if is_mistaken(location) => {
                Err(Fault::Unavailable("give a file's path, `memory` or a postgres:// URL".into()))
            }
            None if location == MEMORY => Sqlite::in_memory(capacity).map(Self::Sqlite),
            None => Sqlite::open(Path::new(location)).map(Self::Sqlite),
        }
    }

    pub fn dialect(&self) -> &'static Dialect {
        match self {
            Self::Sqlite(_) => &sqlite::DIALECT,
            Self::Postgres(_) => &postgres::DIALECT,
        }
    }

    /// Runs all the statements or none, durably, and gives the rows of the last.
    pub async fn run(&self, effect: Effect, statements: Vec<Statement>) -> Result<Vec<Row>, Fault> {
        match self {
            Self::Sqlite(sqlite) => sqlite.run(effect, statements).await,
            Self::Postgres(postgres) => postgres.run(effect, statements).await,
        }
    }
}

/// SQLite would take these for a database that vanishes at exit, or make a file that is named
/// after psql's `host=… password=…`.
fn is_mistaken(location: &str) -> bool {
    matches!(location, "" | ":memory:")
        || ["file:", "postgres:"].iter().any(|scheme| location.starts_with(scheme))
        || ["host=", "dbname="].iter().any(|setting| location.contains(setting))
}
