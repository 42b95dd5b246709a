//! PostgreSQL, through a few connections that are made again whenever they break.

use std::error::Error as _;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore};
use tokio::task::JoinSet;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, GenericClient};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Effect, Fault, Row, Statement, Value, tls};

/// Writes are short, and a hundred replicas should not exhaust a database's connections.
const CONNECTIONS: usize = 4;
/// A database that has gone silent must not hold a request for longer.
const TIMEOUT: Duration = Duration::from_secs(10);
/// `CREATE TABLE IF NOT EXISTS` fails when two sessions race. The number is "regressd" in ASCII.
const TAKE_TURNS: &str = "SELECT pg_advisory_xact_lock(8243108416984150884)::text";
/// A replica that is cut off in mid-transaction must not keep its locks.
const RELEASE_WHEN_ABANDONED: &str = "SET LOCAL idle_in_transaction_session_timeout = '10s'";

pub struct Postgres {
    config: Config,
    tls: MakeRustlsConnect,
    turns: Semaphore,
    idle: Mutex<Vec<Session>>,
}

struct Session {
    client: Client,
    /// Drives the socket, and closes it when dropped even if the server never answers.
    _driver: JoinSet<Result<(), tokio_postgres::Error>>,
}

impl Postgres {
    pub fn new(url: &str) -> Result<Self, Fault> {
        let (mut config, tls) = tls::configure(url)?;
        if config.get_application_name().is_none() {
            config.application_name("regressd");
        }
        Ok(Self { config, tls, turns: Semaphore::new(CONNECTIONS), idle: Mutex::default() })
    }

    pub async fn run(&self, effect: Effect, statements: Vec<Statement>) -> Result<Vec<Row>, Fault> {
        let attempt = async {
            let _turn = self.turns.acquire().await;
            let mut session = self.session().await?;
            let result = transact(&mut session.client, effect, statements).await;
            // After any other fault the server may have become a standby, so connect anew.
            if matches!(result, Ok(_) | Err(Fault::Duplicate | Fault::Reference)) {
                self.idle.lock().await.push(session);
            }
            result
        };
        let silent = |_| Fault::Unavailable(format!("PostgreSQL did not answer in {TIMEOUT:?}"));
        tokio::time::timeout(TIMEOUT, attempt).await.map_err(silent)?
    }

    async fn session(&self) -> Result<Session, Fault> {
        while let Some(session) = self.idle.lock().await.pop() {
            if !session.client.is_closed() {
                return Ok(session);
            }
        }
        let (client, connection) = self.config.connect(self.tls.clone()).await?;
        let mut driver = JoinSet::new();
        driver.spawn(connection);
        Ok(Session { client, _driver: driver })
    }
}

async fn transact(
    client: &mut Client,
    effect: Effect,
    mut statements: Vec<Statement>,
) -> Result<Vec<Row>, Fault> {
    if let [only] = &statements[..] {
        return query(client, only).await;
    }
    if effect == Effect::CreatesTables {
        statements.insert(0, Statement(TAKE_TURNS, vec![]));
    }
    statements.insert(0, Statement(RELEASE_WHEN_ABANDONED, vec![]));
    let transaction = client.transaction().await?;
    let mut rows = Vec::new();
    for statement in &statements {
        rows = query(&transaction, statement).await?;
    }
    transaction.commit().await?;
    Ok(rows)
}

/// Typed and unnamed statements take one round trip, and work through poolers such as PgBouncer.
async fn query(client: &impl GenericClient, statement: &Statement) -> Result<Vec<Row>, Fault> {
    let Statement(sql, values) = statement;
    let parameters: Vec<_> = values.iter().map(parameter).collect();
    let rows = client.query_typed(sql, &parameters).await?;
    Ok(rows.iter().map(|row| (0..row.len()).map(|index| cell(row, index)).collect()).collect())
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
            _ => Self::Unavailable(cause),
        }
    }
}
