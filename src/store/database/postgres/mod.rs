//! PostgreSQL, through a few connections that are made again whenever they break.
//!
//! Each transaction runs in a task of its own, which keeps its turn until the server has finished.
//! A caller who gives up therefore frees no connection early, and nothing is committed for it.

mod certificate;
mod connect;
mod tls;
mod url;

use std::error::Error as _;
use std::sync::Arc;
use std::time::Duration;

use connect::{Connector, Session};
use futures_util::future::{join_all, join3};
use tokio::sync::{Mutex, Semaphore};
use tokio::time::{Instant, timeout_at};
use tokio_postgres::Client;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};

use super::{Dialect, Effect, Fault, Row, Statement, Value, Work};

pub const DIALECT: Dialect = Dialect {
    table_exists: Some("SELECT 1::bigint WHERE to_regclass($1) IS NOT NULL"),
    elements: "json_array_elements_text($1::json)",
    matches: "LIKE",
    containing: |text| {
        format!("%{}%", text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_"))
    },
    pinned: "FOR KEY SHARE",
    // Ids grow with time, so new rows arrive in that order anyway.
    clustered: "",
};

/// Writes are short, and a hundred replicas should not exhaust a database's connections.
const CONNECTIONS: usize = 4;
/// For a turn, a connection and the statements together.
const TIMEOUT: Duration = Duration::from_secs(10);
/// Indexing a large store takes longer than any request may.
const SCHEMA_TIMEOUT: Duration = Duration::from_secs(600);
/// After the deadline, for a commit that is under way or for the server's own refusal.
const GRACE: Duration = Duration::from_secs(3);
/// `CREATE TABLE IF NOT EXISTS` fails when two sessions race. The number is "regressd" in ASCII.
const TAKE_TURNS: &str = "SELECT pg_advisory_xact_lock(8243108416984150884)";

pub struct Postgres {
    connector: Connector,
    turns: Arc<Semaphore>,
    idle: Mutex<Vec<Session>>,
}

impl Postgres {
    pub async fn open(url: &str) -> Result<Arc<Self>, Fault> {
        let connector = Connector::new(url)?;
        let idle = Mutex::new(vec![connector.connect().await?]);
        Ok(Arc::new(Self { connector, turns: Arc::new(Semaphore::new(CONNECTIONS)), idle }))
    }

    pub async fn run(
        self: &Arc<Self>,
        effect: Effect,
        statements: Vec<Statement>,
    ) -> Result<Vec<Row>, Fault> {
        let patience = if effect == Effect::CreatesTables { SCHEMA_TIMEOUT } else { TIMEOUT };
        let (deadline, late) = (Instant::now() + patience, |_| Fault::Late(patience));
        let turn = timeout_at(deadline, self.turns.clone().acquire_owned()).await.map_err(late)?;
        let (pool, (work, outcome)) = (self.clone(), Work::new(effect, statements));
        tokio::spawn(async move {
            let _turn = turn;
            pool.serve(work, deadline).await;
        });
        timeout_at(deadline + GRACE, outcome).await.map_err(late)??
    }

    async fn serve(&self, work: Work, deadline: Instant) {
        // However long the silent hosts take, the connection is made, and serves later callers.
        let session = match self.session().await {
            Ok(session) => session,
            Err(fault) => return work.answer(Err(fault)),
        };
        let end = deadline.max(Instant::now()) + GRACE;
        let Ok(outcome) = timeout_at(end, transact(&session.client, &work, deadline)).await else {
            work.answer(Err(Fault::Late(TIMEOUT)));
            self.idle.lock().await.clear();
            return self.connector.cancel(&session).await;
        };
        let mut idle = self.idle.lock().await;
        match outcome {
            // The server may have gone, or become a standby, so look for one anew.
            Err(Fault::Unavailable(_)) => idle.clear(),
            _ => idle.push(session),
        }
        work.answer(outcome);
    }

    async fn session(&self) -> Result<Session, Fault> {
        while let Some(session) = self.idle.lock().await.pop() {
            if !session.client.is_closed() {
                return Ok(session);
            }
        }
        self.connector.connect().await
    }
}

/// Statements that are awaited together go out in order, in one round trip.
async fn transact(client: &Client, work: &Work, deadline: Instant) -> Result<Vec<Row>, Fault> {
    let check_wanted = || {
        let is_wanted = !work.is_abandoned() && Instant::now() < deadline;
        if is_wanted { Ok(()) } else { Err(Fault::Late(TIMEOUT)) }
    };
    check_wanted()?;
    let begin = begin(work.effect, deadline);
    let statements = async {
        let results = join_all(work.statements.iter().map(|statement| query(client, statement)));
        results.await.into_iter().try_fold(Vec::new(), |_, rows| rows)
    };
    if work.effect == Effect::Reads {
        let (begin, end) = (client.batch_execute(&begin), client.batch_execute("ROLLBACK"));
        let (begun, rows, ended) = join3(begin, statements, end).await;
        return begun.and(ended).map_err(Fault::from).and(rows);
    }
    // Were BEGIN to fail, writes that had been sent behind it would each be committed.
    let written = async {
        client.batch_execute(&begin).await?;
        let rows = statements.await?;
        check_wanted().map(|()| rows)
    };
    let rows = written.await;
    client.batch_execute(if rows.is_ok() { "COMMIT" } else { "ROLLBACK" }).await?;
    rows
}

/// Everything is set for the transaction alone, which works through poolers.
///
/// Our keys and row locks need READ COMMITTED: a stricter default fails where this one waits.
/// The server stops what passes the deadline, and frees the locks of a replica that is cut off.
fn begin(effect: Effect, deadline: Instant) -> String {
    let left = deadline.saturating_duration_since(Instant::now()).as_millis().max(1);
    let turns = if effect == Effect::CreatesTables { TAKE_TURNS } else { "" };
    format!(
        "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = {left}; \
         SET LOCAL idle_in_transaction_session_timeout = {}; {turns}",
        TIMEOUT.as_millis()
    )
}

/// Typed and unnamed statements take one round trip, and work through poolers such as PgBouncer.
async fn query(client: &Client, statement: &Statement) -> Result<Vec<Row>, Fault> {
    let parameters: Vec<_> = statement.values.iter().map(parameter).collect();
    let rows = client.query_typed(&statement.sql, &parameters).await?;
    let cells = |row: &tokio_postgres::Row| (0..row.len()).map(|index| cell(row, index)).collect();
    statement.accept(rows.iter().map(cells).collect())
}

fn parameter(value: &Value) -> (&(dyn ToSql + Sync), Type) {
    match value {
        Value::Integer(number) => (number, Type::INT8),
        Value::Text(text) => (text, Type::TEXT),
        Value::Other => (&None::<&str>, Type::TEXT),
    }
}

fn cell(row: &tokio_postgres::Row, index: usize) -> Value {
    let text = row.try_get(index).map(Value::Text);
    text.or_else(|_| row.try_get(index).map(Value::Integer)).unwrap_or(Value::Other)
}

impl From<tokio_postgres::Error> for Fault {
    fn from(error: tokio_postgres::Error) -> Self {
        // A server error's detail may quote a row, so only its message is passed on.
        let cause = match (error.as_db_error(), error.source()) {
            (Some(refusal), _) => refusal.message().to_owned(),
            (None, Some(source)) => format!("{error}: {source}"),
            (None, None) => error.to_string(),
        };
        match error.code() {
            Some(&SqlState::UNIQUE_VIOLATION) => Self::Duplicate,
            Some(&SqlState::FOREIGN_KEY_VIOLATION) => Self::Reference,
            Some(&SqlState::DISK_FULL) => Self::Full(cause),
            Some(&SqlState::DATA_CORRUPTED) => Self::Damaged(cause),
            Some(&SqlState::QUERY_CANCELED) => Self::Late(TIMEOUT),
            _ => Self::Unavailable(cause),
        }
    }
}
