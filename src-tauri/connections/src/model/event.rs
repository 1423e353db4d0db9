//! The events that Kubetend broadcasts, and the entries of its history.

use std::collections::BTreeMap;

use kubetend_kubeconfig::Rename;
use serde::Serialize;

use super::{ConnectionInfo, WatcherInfo, WatcherStopped};

/// A notification that Kubetend's state has changed. `Kubetend::events` delivers them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// Contexts were added, removed or changed, and the registry has applied that to their connections.
    ContextsChanged(ContextsChanged),
    /// The result of `list_contexts` has changed. That includes a change of `current-context`, a problem, a source, a
    /// mark, a lock or a stop.
    ConfigChanged,
    /// A watcher started, or its status or subscribers changed.
    WatcherChanged(Box<WatcherInfo>),
    /// A watcher stopped.
    WatcherStopped(Box<WatcherStopped>),
    /// A connection that is not a watcher started or stopped, or its state changed.
    ConnectionsChanged,
    /// A login plugin started, ended or printed more output.
    LoginsChanged,
    /// The result of `list_changes` has changed: a change was made or undone, or its progress has advanced.
    ChangesChanged,
}

/// One entry in Kubetend's activity log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HistoryEntry {
    /// The entry's sequence number, starting at 1.
    pub id: u64,
    /// When it happened, in milliseconds since the epoch.
    pub at: i64,
    /// The id of the context that the entry is about, if it is about exactly one.
    pub context: Option<String>,
    /// What happened, and why.
    pub message: String,
}

/// The ids of the contexts that one change of the kubeconfig files has affected.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ContextsChanged {
    /// Contexts that are new.
    pub added: Vec<String>,
    /// Contexts that are gone.
    pub removed: Vec<String>,
    /// Contexts whose entry, cluster or credentials differ.
    pub changed: Vec<String>,
    /// Contexts that differ only in name. The old id is also in `removed`, and the new id in `added`. If another file
    /// has a context of the same name, that id is in `changed` instead.
    pub renamed: Vec<Rename>,
    /// The contexts in `changed` that have a different server or certificate authority.
    pub repointed: Vec<String>,
    /// The number of watchers that were stopped, for each removed or renamed context that had any.
    pub stopped: BTreeMap<String, usize>,
    /// The last state of the connections other than watchers that this change has stopped.
    pub ended: Vec<ConnectionInfo>,
}
