//! Jobs that follow a workload's pods as they come and go: forwards and merged logs.

mod forward;
mod logs;
mod pods;
mod target;

pub use forward::{Forwarding, ServiceTunnel, free_port, start_forward};
#[cfg(feature = "test-util")]
pub use logs::fuzz;
pub use logs::{
    ContainerLog, ContainerLogState, LogFrame, LogLevel, LogLine, LogQuery, LogRequest, LogSource, LogSourceStatus,
    Logs, SavedLog, StyledText,
};
