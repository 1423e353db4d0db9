//! What all of Kubetend's crates share: errors, requests and statuses, and a few helpers.

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

pub mod clock;
pub mod disk;
pub mod json;
pub mod memory;
pub mod task;
pub mod text;

mod error;
mod request;
mod status;

pub use error::{Error, ErrorCode, ErrorDetail, Remark, Result};
pub use request::{Shape, TerminalSize, WatchRequest, check_path_segment, check_selector};
pub use status::{LoginPrompt, Status, StopReason, WatcherState};
