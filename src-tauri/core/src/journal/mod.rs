//! The SQLite file that keeps changes, their undo copies and drafts. It stores JSON texts, and never parses them.
//!
//! Invariants:
//! - Nothing is created on disk before the first write.
//! - A damaged file is renamed, never deleted. A file of a later format is not touched.
//! - Several instances (running Kubetend processes) may share the file. A row names the instance that wrote it last.

mod changes;
mod drafts;
mod instance;
#[cfg(test)]
mod tests;

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use kubetend_common::{
    Error, ErrorCode, Result,
    clock::now_ms,
    disk::{create_private_dir, write_private},
};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

pub use self::changes::{ChangeRow, PROGRAM_ID_PREFIX, RowWrite};
use self::instance::Instance;

const FILE: &str = "journal.sqlite";
const FORMAT_VERSION: i64 = 1;
/// How long to wait for another instance's transaction.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

const SCHEMA: &str = "
    CREATE TABLE changes (id TEXT PRIMARY KEY, at INTEGER NOT NULL, instance TEXT NOT NULL, json TEXT NOT NULL);
    CREATE TABLE objects (
        change TEXT NOT NULL REFERENCES changes ON DELETE CASCADE,
        position INTEGER NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (change, position)
    );
    CREATE TABLE copies (
        change TEXT NOT NULL REFERENCES changes ON DELETE CASCADE,
        position INTEGER NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (change, position)
    );
    CREATE TABLE drafts (instance TEXT NOT NULL, json TEXT NOT NULL);
";

pub struct Journal {
    path: PathBuf,
    instance: Instance,
    connection: Option<Connection>,
    /// The [`file_id`] of the file that `connection` has open.
    open_file: Option<u64>,
    /// Whether the write-ahead log may hold an old version of a draft that must be erased.
    must_truncate_wal: bool,
    /// SQLite's `data_version` when the changes were last read.
    version_read: Option<i64>,
    /// Where a damaged file was moved to.
    moved_to: Option<PathBuf>,
    /// Why the last read or write failed.
    failure: Option<String>,
}

enum JournalError {
    Sqlite(rusqlite::Error),
    Io(io::Error),
    LaterFormat(i64),
}

impl From<rusqlite::Error> for JournalError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<io::Error> for JournalError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl JournalError {
    fn is_damage(&self) -> bool {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        matches!(self, Self::Sqlite(error) if matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)))
    }

    fn describe(&self) -> String {
        match self {
            Self::Sqlite(error) => error.to_string(),
            Self::Io(error) => error.to_string(),
            Self::LaterFormat(version) => {
                format!("a later release wrote it (format {version}); upgrade Kubetend, or move the file away")
            }
        }
    }
}

impl Journal {
    pub fn new(folder: &Path) -> Self {
        Self {
            path: folder.join(FILE),
            instance: Instance::new(folder),
            connection: None,
            open_file: None,
            must_truncate_wal: false,
            version_read: None,
            moved_to: None,
            failure: None,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the user should know about the file.
    pub fn notice(&self) -> Option<String> {
        let damage = self.moved_to.as_ref().map(|path| {
            format!("the journal was damaged, so earlier changes cannot be undone; it is kept as {}", path.display())
        });
        self.failure.clone().or(damage)
    }

    /// Returns whether the instance with this id no longer runs.
    pub fn has_ended(&self, instance: &str) -> bool {
        self.instance.has_ended(instance)
    }

    /// Runs a query, or returns the default value if there is no file yet.
    fn read<T: Default>(&mut self, query: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        if !self.path.exists() {
            self.connection = None;
            self.failure = None;
            return Ok(T::default());
        }
        self.run("read", query)
    }

    fn write(&mut self, statements: impl Fn(&Connection) -> rusqlite::Result<()>) -> Result<()> {
        self.run("write", |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            statements(&transaction)?;
            transaction.commit()
        })?;
        self.failure = None;
        Ok(())
    }

    fn run<T>(&mut self, verb: &str, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut outcome = self.try_once(&work);
        if outcome.as_ref().is_err_and(JournalError::is_damage) {
            outcome = self.move_away_if_damaged().and_then(|()| self.try_once(&work));
        }
        outcome.map_err(|failure| {
            let message = format!("cannot {verb} the journal {}: {}", self.path.display(), failure.describe());
            self.failure = Some(message.clone());
            Error::new(ErrorCode::Io, message)
        })
    }

    fn try_once<T>(&mut self, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T, JournalError> {
        // If the user has deleted the file, the old connection would write to it unseen.
        let connection = match self.connection.take().filter(|_| file_id(&self.path) == self.open_file) {
            Some(connection) => connection,
            None => self.open()?,
        };
        Ok(work(self.connection.insert(connection))?)
    }

    fn open(&mut self) -> Result<Connection, JournalError> {
        if let Some(folder) = self.path.parent() {
            create_private_dir(folder)?;
        }
        // SQLite gives its other files the mode of this one.
        match write_private(&self.path, b"") {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error.into()),
            _ => {}
        }
        let mut connection = connect(&self.path)?;
        match format_version(&connection)? {
            FORMAT_VERSION => {}
            0 => create_tables(&mut connection)?,
            later => return Err(JournalError::LaterFormat(later)),
        }
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
        self.instance.register()?;
        self.open_file = file_id(&self.path);
        self.version_read = None;
        self.failure = None;
        Ok(connection)
    }

    /// Checks the file again, since another instance may have replaced it already.
    fn move_away_if_damaged(&mut self) -> Result<(), JournalError> {
        self.connection = None;
        let check = |connection: Connection| connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0));
        if !self.path.exists() || connect(&self.path).and_then(check).is_ok_and(|verdict: String| verdict == "ok") {
            return Ok(());
        }
        let target = self.path.with_file_name(format!("journal-damaged-{}.sqlite", now_ms()));
        for extension in ["sqlite-wal", "sqlite-shm", "sqlite"] {
            match fs::rename(self.path.with_extension(extension), target.with_extension(extension)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
        }
        self.moved_to = Some(target);
        Ok(())
    }
}

/// Tells a file from a later one of the same name. Windows does not let an open file be deleted, so any id does there.
fn file_id(path: &Path) -> Option<u64> {
    #[cfg(unix)]
    let id = |metadata: fs::Metadata| std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let id = |_| 0;
    fs::metadata(path).ok().map(id)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

fn format_version(connection: &Connection) -> rusqlite::Result<i64> {
    connection.query_row("PRAGMA user_version", [], |row| row.get(0))
}

fn create_tables(connection: &mut Connection) -> rusqlite::Result<()> {
    connection.execute_batch("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another instance may have been quicker.
    if format_version(&transaction)? == 0 {
        transaction.execute_batch(SCHEMA)?;
        transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    transaction.commit()
}
