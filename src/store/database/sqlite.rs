//! SQLite, in a file or in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, TransactionBehavior, ffi, params_from_iter};
use tokio::sync::Mutex;

use super::{Dialect, Effect, Fault, Row, Statement, Value, Work};

pub const DIALECT: Dialect = Dialect {
    table_exists: None,
    elements: "json_each($1)",
    matches: "GLOB",
    containing: |text| {
        format!("*{}*", text.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]"))
    },
    // There is one writer at a time.
    pinned: "",
    clustered: "WITHOUT ROWID",
};

/// How long to wait for another process that is writing the same file.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// Between tries at a lock that SQLite itself does not wait for.
const BUSY_PAUSE: Duration = Duration::from_millis(10);
/// The write-ahead log's usual size, at which SQLite copies it into the file and reuses it.
const LOG_BYTES: u64 = 4 << 20;
/// A write to memory of up to this size is too short to hold up other requests.
const QUICK_BYTES: u64 = 32 << 10;
/// Room for each of our statements, the list's combinations of filters among them.
const PREPARED_STATEMENTS: usize = 64;

/// New models are refused while the disk still has this much, since a delete needs room too.
const DISK_RESERVE: u64 = 16 << 20;

const USED_AND_REUSABLE_BYTES: &str = "SELECT (page_count - freelist_count) * page_size, \
    freelist_count * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";

pub struct Sqlite {
    writer: Arc<Mutex<Connection>>,
    /// For a file, a second connection, so that reads do not wait for a write to reach the disk.
    reader: Arc<Mutex<Connection>>,
    waiting: Mutex<Vec<Work>>,
    room: Room,
}

/// What bounds the store.
#[derive(Clone)]
enum Room {
    Disk(PathBuf),
    Memory(u64),
}

impl Room {
    /// Whether the work is done on the async thread, which spares it two changes of thread.
    fn is_quick(&self, group: &[Work]) -> bool {
        matches!(self, Self::Memory(_))
            && matches!(group, [only] if only.effect == Effect::Grows)
            && incoming_bytes(group) <= QUICK_BYTES
    }

    /// Refuses, before any is written, `incoming` bytes that the store has no room for.
    fn check(&self, connection: &Connection, incoming: u64) -> Result<(), Fault> {
        let sizes = &query(connection, USED_AND_REUSABLE_BYTES, &[])?[0];
        let [used, reusable] = [0, 1].map(|index| sizes[index].integer().unwrap_or(0) as u64);
        // They are written twice: to the log, and from there to the file.
        let needed = DISK_RESERVE + 2 * incoming;
        let is_low = |free: u64| free.saturating_add(reusable) < needed;
        match self {
            Self::Memory(most) if used + incoming > *most => {
                Err(Fault::Full(format!("it may hold {}, half of --model-memory", ByteSize(*most))))
            }
            Self::Disk(file) if fs4::available_space(file).is_ok_and(is_low) => {
                Err(Fault::Full(format!("its disk has under {} free", ByteSize(needed))))
            }
            _ => Ok(()),
        }
    }
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let connect = || {
            let connection = Connection::open(path)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            start_log(&connection)?;
            // With FULL, a commit has reached the disk and outlives a power cut.
            connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
            shared(connection)
        };
        Ok(Self {
            writer: connect()?,
            reader: connect()?,
            waiting: Mutex::default(),
            room: Room::Disk(path.into()),
        })
    }

    pub fn in_memory(capacity: usize) -> Result<Self, Fault> {
        let writer = shared(Connection::open_in_memory()?)?;
        Ok(Self {
            reader: writer.clone(),
            writer,
            waiting: Mutex::default(),
            room: Room::Memory(capacity as u64),
        })
    }

    pub async fn run(&self, effect: Effect, statements: Vec<Statement>) -> Result<Vec<Row>, Fault> {
        let (work, mut outcome) = Work::new(effect, statements);
        let (mut connection, mut group) = if effect == Effect::Reads {
            (self.reader.clone().lock_owned().await, vec![work])
        } else {
            self.waiting.lock().await.push(work);
            // Whoever gets the connection next writes for all who are waiting.
            tokio::select! {
                biased;
                result = &mut outcome => return result?,
                writer = self.writer.clone().lock_owned() => {
                    (writer, std::mem::take(&mut *self.waiting.lock().await))
                }
            }
        };
        group.retain(|work| !work.is_abandoned());
        let (room, is_quick) = (self.room.clone(), self.room.is_quick(&group));
        let work = move || finish(&mut connection, group, &room);
        if is_quick {
            work();
        } else {
            tokio::task::spawn_blocking(work);
        }
        outcome.await?
    }
}

/// Turning the log on upgrades a read lock. Two processes that both waited for that would
/// deadlock, so SQLite fails at once, whatever the busy timeout.
fn start_log(connection: &Connection) -> rusqlite::Result<()> {
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        let outcome = connection.execute_batch("PRAGMA journal_mode = WAL");
        let code = outcome.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
        if code != Some(ErrorCode::DatabaseBusy) || Instant::now() > deadline {
            return outcome;
        }
        std::thread::sleep(BUSY_PAUSE);
    }
}

/// Waiting for the disk is most of a write, so the group shares one commit.
/// If that fails, each is tried alone, and only the one at fault is refused.
fn finish(connection: &mut Connection, group: Vec<Work>, room: &Room) {
    let outcomes: Vec<_> = match transact(connection, &group, room) {
        Ok(results) => results.into_iter().map(Ok).collect(),
        Err(fault) if group.len() == 1 => vec![Err(fault)],
        Err(_) => {
            group.chunks(1).map(|one| Ok(transact(connection, one, room)?.remove(0))).collect()
        }
    };
    // The log never shrinks by itself, even after a write that was rolled back.
    let is_full = outcomes.iter().any(|outcome| matches!(outcome, Err(Fault::Full(_))));
    if is_full || incoming_bytes(&group) > LOG_BYTES {
        // If another process holds it up, the next such write tries again.
        let _ = connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    }
    group.into_iter().zip(outcomes).for_each(|(work, outcome)| work.answer(outcome));
}

fn incoming_bytes(group: &[Work]) -> u64 {
    let growing = group.iter().filter(|work| work.effect == Effect::Grows);
    let values = growing.flat_map(|work| &work.statements).flat_map(|statement| &statement.values);
    values.map(|value| value.text().len() as u64).sum()
}

fn shared(connection: Connection) -> rusqlite::Result<Arc<Mutex<Connection>>> {
    connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY")?;
    connection.set_prepared_statement_cache_capacity(PREPARED_STATEMENTS);
    Ok(Arc::new(Mutex::new(connection)))
}

/// Gives the rows of each one's last statement.
fn transact(
    connection: &mut Connection,
    group: &[Work],
    room: &Room,
) -> Result<Vec<Vec<Row>>, Fault> {
    let writes = group.iter().any(|work| work.effect != Effect::Reads);
    let behavior =
        if writes { TransactionBehavior::Immediate } else { TransactionBehavior::Deferred };
    let transaction = connection.transaction_with_behavior(behavior)?;
    if group.iter().any(|work| work.effect == Effect::Grows) {
        room.check(&transaction, incoming_bytes(group))?;
    }
    let mut results = Vec::new();
    for work in group {
        let mut rows = Vec::new();
        for statement in &work.statements {
            rows = statement.accept(query(&transaction, &statement.sql, &statement.values)?)?;
        }
        results.push(rows);
    }
    transaction.commit()?;
    Ok(results)
}

fn query(connection: &Connection, sql: &str, parameters: &[Value]) -> rusqlite::Result<Vec<Row>> {
    let mut statement = connection.prepare_cached(sql)?;
    let width = statement.column_count();
    let read = |row: &rusqlite::Row| (0..width).map(|index| row.get_ref(index).map(cell)).collect();
    statement.query_map(params_from_iter(parameters.iter().map(parameter)), read)?.collect()
}

fn cell(value: ValueRef) -> Value {
    match value {
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
        _ => Value::Other,
    }
}

fn parameter(value: &Value) -> ValueRef<'_> {
    match value {
        Value::Integer(number) => ValueRef::Integer(*number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Other => ValueRef::Null,
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        let cause = error.to_string();
        match error.sqlite_error().map(|error| (error.code, error.extended_code.get())) {
            Some((_, ffi::SQLITE_CONSTRAINT_PRIMARYKEY)) => Self::Duplicate,
            Some((_, ffi::SQLITE_CONSTRAINT_FOREIGNKEY)) => Self::Reference,
            Some((ErrorCode::DiskFull, _)) => Self::Full("its disk has no room".into()),
            // A quota or a limit on file size arrives as a failed write.
            Some((_, ffi::SQLITE_IOERR_WRITE | ffi::SQLITE_IOERR_SHMSIZE)) => {
                Self::Full("its disk refused a write".into())
            }
            Some((ErrorCode::DatabaseCorrupt, _)) => Self::Damaged(cause),
            Some((ErrorCode::CannotOpen | ErrorCode::ReadOnly, _)) => {
                Self::Unavailable(format!("{cause}; its folder must exist and be writable"))
            }
            _ => Self::Unavailable(cause),
        }
    }
}
