//! What the registry reports about its connections, and the events that it broadcasts.

mod connection;
mod event;
mod forward;
mod watcher;

pub use connection::{ConnectionInfo, ConnectionKind, LoanInfo, Traffic};
pub use event::{ContextsChanged, Event, HistoryEntry};
pub use forward::{ForwardInfo, ForwardRequest, Port};
pub use watcher::{WatcherInfo, WatcherStopped};
