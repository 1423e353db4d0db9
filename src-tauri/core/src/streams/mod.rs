//! What a cluster sends as a sequence: in order, in bounded pieces, and never coalesced.

mod archive;
mod copy;
mod exec;
mod log;
mod shell;
mod spdy;
mod terminal;
mod tunnel;
mod wire;

pub use copy::{Copied, CopyRequest, Direction, copy};
pub use log::{LogReader, LogStart, time_of};
pub use terminal::{Terminal, TerminalRequest, TerminalUpdate};
pub use tunnel::{Passage, Piece, Tunnel};

#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(any(test, fuzzing))]
pub use fuzz::exercise;
