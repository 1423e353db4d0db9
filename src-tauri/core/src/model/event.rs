//! What listeners are told, and what the history keeps.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{ConnectionInfo, WatcherInfo, WatcherStopped};

/// Something that happened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// Contexts were added, removed or changed, and the registry has acted on it.
    ContextsChanged(ContextsChanged),
    /// Something in the list of contexts differs: also `current-context`, a problem, a source, a mark, a lock, a stop.
    ConfigChanged,
    /// A watcher started, or its status or subscribers changed.
    WatcherChanged(Box<WatcherInfo>),
    /// A watcher stopped.
    WatcherStopped(Box<WatcherStopped>),
    /// A connection that is not a watcher started or stopped, or its state changed.
    ConnectionsChanged,
    /// A login started or ended, or has printed more.
    LoginsChanged,
    /// A change was made or undone, or its progress moved.
    ChangesChanged,
}

/// One line of the timeline.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HistoryEntry {
    /// Counts up from 1.
    pub id: u64,
    /// When it happened, in milliseconds since the epoch.
    pub at: i64,
    /// The context concerned, if it is only one.
    pub context: Option<String>,
    /// What happened, and why.
    pub message: String,
}

/// The contexts that one change of the files touched, by id.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ContextsChanged {
    /// Contexts that are new.
    pub added: Vec<String>,
    /// Contexts that are gone.
    pub removed: Vec<String>,
    /// Contexts whose entry, cluster or credentials differ.
    pub changed: Vec<String>,
    /// Contexts that differ in name alone. The old id is among `removed` and the new one among
    /// `added`, or among `changed` if another file has a context of that name too.
    pub renamed: Vec<Rename>,
    /// Those of `changed` that now have another server or certificate authority.
    pub repointed: Vec<String>,
    /// How many watchers stopped, for each removed or renamed context that had any.
    pub stopped: BTreeMap<String, usize>,
    /// The other connections that stopped with them, as they last were.
    pub ended: Vec<ConnectionInfo>,
}

/// A context's old and new id.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Rename {
    /// The old id.
    pub from: String,
    /// The new id.
    pub to: String,
}
