//! The one thing that the store asks of a database: to run a few statements as a transaction.

mod postgres;
mod sqlite;
mod tls;

use std::path::Path;

use postgres::Postgres;
use sqlite::Sqlite;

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
pub struct Statement(pub &'static str, pub Vec<Value>);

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
    #[error("{0}")]
    Full(String),
    #[error("{0}")]
    Damaged(String),
    #[error("{0}")]
    Unavailable(String),
}

pub enum Database {
    Sqlite(Sqlite),
    Postgres(Box<Postgres>),
}

impl Database {
    /// `capacity` bounds the store that lives in memory.
    pub fn open(location: &str, capacity: usize) -> Result<Self, Fault> {
        match location.split_once("://") {
            Some(("postgres" | "postgresql", _)) => {
                Ok(Self::Postgres(Box::new(Postgres::new(location)?)))
            }
            Some(_) => Err(Fault::Unavailable("only postgres:// URLs are understood".into())),
            None if is_mistaken(location) => {
                Err(Fault::Unavailable("give a file's path, `memory` or a postgres:// URL".into()))
            }
            None if location == MEMORY => Sqlite::in_memory(capacity).map(Self::Sqlite),
            None => Sqlite::open(Path::new(location)).map(Self::Sqlite),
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
