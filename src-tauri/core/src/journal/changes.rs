//! The journal's changes: one row for each, one for each of its objects, and one for each object's copies.

use kubetend_common::{Result, clock::now_ms};
use rusqlite::{Connection, OptionalExtension, params};

use super::Journal;

/// The id of a change that another program has made starts with this.
pub const PROGRAM_ID_PREFIX: &str = "program-";
const MAX_CHANGES: usize = 500;
/// These are counted apart, so that a busy program cannot push out a change that can be undone.
const MAX_PROGRAM_CHANGES: usize = 100;
const MAX_AGE_MS: i64 = 30 * 24 * 60 * 60 * 1000;
const MAX_BYTES: i64 = 200 << 20;

pub struct ChangeRow {
    /// The instance that wrote it last.
    pub instance: String,
    pub json: String,
    /// The JSON of each object, in the order of their positions.
    pub objects: Vec<String>,
}

/// A row to insert or replace. The rows of a change that the journal does not have are left out.
pub enum RowWrite {
    Change {
        id: String,
        at: i64,
        json: String,
    },
    Object {
        change: String,
        position: usize,
        json: String,
    },
    /// Without `json`, the row is deleted.
    Copies {
        change: String,
        position: usize,
        json: Option<String>,
    },
}

impl Journal {
    /// Passes a change from an instance that has ended to this one. Returns false if a third instance was quicker.
    pub fn claim(&mut self, change: &str, ended: &str) -> Result<bool> {
        let own = self.instance.id.clone();
        let update = "UPDATE changes SET instance = ?1 WHERE id = ?2 AND instance = ?3";
        let changed = self.run("write", |connection| connection.execute(update, [&own, change, ended]))?;
        Ok(changed == 1)
    }

    /// Returns all changes, oldest first, or `None` if only [`save`](Self::save) has written since the last call.
    pub fn changes_if_modified(&mut self) -> Result<Option<Vec<ChangeRow>>> {
        let version = self.read(|connection| connection.query_row("PRAGMA data_version", [], |row| row.get(0)))?;
        if self.version_read == Some(version) {
            return Ok(None);
        }
        let rows = self.read(|connection| read_changes(&*connection.transaction()?))?;
        self.version_read = Some(version);
        Ok(Some(rows))
    }

    pub fn copies(&mut self, change: &str, position: usize) -> Result<Option<String>> {
        let query = "SELECT json FROM copies WHERE change = ?1 AND position = ?2";
        self.read(|connection| {
            connection.query_row(query, params![change, position as i64], |row| row.get(0)).optional()
        })
    }

    pub fn object_count(&mut self, change: &str) -> Result<usize> {
        let query = "SELECT count(*) FROM objects WHERE change = ?1";
        let count: u32 = self.read(|connection| connection.query_row(query, [change], |row| row.get(0)))?;
        Ok(count as usize)
    }

    /// Writes the rows in one transaction.
    pub fn save(&mut self, writes: &[RowWrite]) -> Result<()> {
        let instance = self.instance.id.clone();
        self.write(|connection| writes.iter().try_for_each(|write| execute(connection, &instance, write)))
    }

    /// Deletes the oldest changes until the limits of age, number and size are met. Returns their ids.
    pub fn prune(&mut self, in_use: &[String]) -> Result<Vec<String>> {
        self.read(|connection| {
            let mut query = connection.prepare("SELECT id, at FROM changes ORDER BY at, rowid")?;
            let rows = query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
            let changes: Vec<(String, i64)> = rows.collect::<rusqlite::Result<_>>()?;
            let mut program_count = changes.iter().filter(|(id, _)| id.starts_with(PROGRAM_ID_PREFIX)).count();
            let mut own_count = changes.len() - program_count;
            let mut is_too_large = size(connection)? > MAX_BYTES;
            let mut deleted = Vec::new();
            for (id, at) in changes.iter().filter(|(id, _)| !in_use.contains(id)) {
                let is_too_old = now_ms().saturating_sub(*at) > MAX_AGE_MS;
                let (count, max_count) = if id.starts_with(PROGRAM_ID_PREFIX) {
                    (&mut program_count, MAX_PROGRAM_CHANGES)
                } else {
                    (&mut own_count, MAX_CHANGES)
                };
                if !is_too_old && *count <= max_count && !is_too_large {
                    continue;
                }
                connection.execute("DELETE FROM changes WHERE id = ?1", [id])?;
                *count -= 1;
                is_too_large = size(connection)? > MAX_BYTES;
                deleted.push(id.clone());
            }
            Ok(deleted)
        })
    }
}

fn read_changes(connection: &Connection) -> rusqlite::Result<Vec<ChangeRow>> {
    let mut objects = connection.prepare("SELECT json FROM objects WHERE change = ?1 ORDER BY position")?;
    let mut changes = connection.prepare("SELECT id, instance, json FROM changes ORDER BY at, rowid")?;
    let rows = changes.query_map([], |row| {
        let id: String = row.get(0)?;
        let objects = objects.query_map([id], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
        Ok(ChangeRow { instance: row.get(1)?, json: row.get(2)?, objects })
    })?;
    rows.collect()
}

fn execute(connection: &Connection, instance: &str, write: &RowWrite) -> rusqlite::Result<()> {
    let replace = |table: &str, change: &str, position: usize, json: &str| {
        let statement = format!("INSERT OR REPLACE INTO {table} SELECT id, ?2, ?3 FROM changes WHERE id = ?1");
        connection.execute(&statement, params![change, position as i64, json])
    };
    match write {
        RowWrite::Change { id, at, json } => connection.execute(
            "INSERT INTO changes VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET instance = ?3, json = ?4",
            params![id, at, instance, json],
        ),
        RowWrite::Object { change, position, json } => replace("objects", change, *position, json),
        RowWrite::Copies { change, position, json: Some(json) } => replace("copies", change, *position, json),
        RowWrite::Copies { change, position, json: None } => connection
            .execute("DELETE FROM copies WHERE change = ?1 AND position = ?2", params![change, *position as i64]),
    }?;
    Ok(())
}

fn size(connection: &Connection) -> rusqlite::Result<i64> {
    let query = "SELECT (page_count - freelist_count) * page_size \
                 FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    connection.query_row(query, [], |row| row.get(0))
}
