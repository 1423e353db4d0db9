//! Requests, statuses, events and errors: the plain data types that all other layers share.

mod checkup;
mod connection;
mod error;
mod event;
mod forward;
mod request;
mod status;

pub use checkup::{Checkup, ConnectionTest, Stage, Step, StepOutcome};
pub use connection::{ConnectionInfo, ConnectionKind, LoginInfo, LoginPrompt, Traffic};
pub use error::{Error, ErrorCode, ErrorDetail, Remark, Result};
pub use event::{ContextsChanged, Event, HistoryEntry, Rename};
pub use forward::{ForwardInfo, ForwardRequest, Port};
pub use request::{LogTarget, Shape, TerminalSize, WatchRequest, check_path_segment, check_selector};
pub use status::{Status, StopReason, WatcherInfo, WatcherState, WatcherStopped};
