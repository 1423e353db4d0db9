//! The journal's drafts. Each belongs to one instance, and passes to another when that has ended.

use kubetend_common::Result;
use rusqlite::Connection;

use super::Journal;

impl Journal {
    /// This instance's drafts, after it has taken over those of instances that have ended.
    pub fn drafts(&mut self) -> Result<Vec<String>> {
        let own = self.instance.id.clone();
        let instances = self.read(|connection| texts(connection, "SELECT DISTINCT instance FROM drafts", &[]))?;
        let ended: Vec<_> = instances.into_iter().filter(|instance| self.has_ended(instance)).collect();
        for instance in &ended {
            let update = "UPDATE drafts SET instance = ?1 WHERE instance = ?2";
            // On a full disk they are still shown. The failure becomes the journal's notice.
            self.write(|connection| connection.execute(update, [&own, instance]).map(drop)).ok();
        }
        let owners = serde_json::json!(ended.iter().chain([&own]).collect::<Vec<_>>()).to_string();
        let query = "SELECT json FROM drafts WHERE instance IN (SELECT value FROM json_each(?1)) ORDER BY rowid";
        self.read(|connection| texts(connection, query, &[&owners]))
    }

    /// Replaces this instance's drafts.
    pub fn save_drafts(&mut self, drafts: &[String]) -> Result<()> {
        if drafts.is_empty() && !self.path.exists() {
            return Ok(());
        }
        let own = self.instance.id.clone();
        self.write(|connection| {
            connection.execute("DELETE FROM drafts WHERE instance = ?1", [&own])?;
            for json in drafts {
                connection.execute("INSERT INTO drafts VALUES (?1, ?2)", [&own, json])?;
            }
            Ok(())
        })?;
        if self.must_truncate_wal { self.truncate_wal() } else { Ok(()) }
    }

    /// Erases old versions of rows from the write-ahead log. In the main file, `secure_delete` overwrites them.
    /// If another process is reading the log, the next save of the drafts tries again.
    pub fn truncate_wal(&mut self) -> Result<()> {
        let is_busy =
            |connection: &mut Connection| connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        self.must_truncate_wal = self.read(is_busy)?;
        Ok(())
    }
}

fn texts(connection: &Connection, query: &str, parameters: &[&str]) -> rusqlite::Result<Vec<String>> {
    connection.prepare(query)?.query_map(rusqlite::params_from_iter(parameters), |row| row.get(0))?.collect()
}
