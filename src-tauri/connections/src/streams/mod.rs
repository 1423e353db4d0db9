//! Ordered streams to and from a cluster: container logs, terminals, file copies and port-forward tunnels.
//!
//! Their data is delivered in order and in chunks of bounded size, and is never coalesced.

mod archive;
mod container_task;
mod copy;
mod exec;
mod exec_check;
mod files;
mod log;
mod shell;
mod spdy;
mod terminal;
mod transport;
mod tunnel;
mod upload_preview;

pub use copy::{Copied, CopyRequest, Direction, copy};
pub use exec_check::ExecCheck;
pub use files::{FolderEntry, PathContent, PathRequest, read_path};
pub use log::{LogReader, LogResumePoint, parse_timestamp};
pub use terminal::{DebugPod, LocalProgram, Terminal, TerminalRequest, TerminalUpdate};
pub use tunnel::{Tunnel, TunnelConnection, TunnelEvent};
pub use upload_preview::{UploadPreview, preview_upload};

#[cfg(feature = "test-util")]
mod fuzz;
#[cfg(feature = "test-util")]
pub use fuzz::fuzz;
