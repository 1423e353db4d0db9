//! Reads YAML the way kubectl does, and writes YAML that kubectl reads back unchanged.
//!
//! The serde YAML crates do not fit: they read YAML 1.2, where `no` is a string and `014` is fourteen, and they keep no
//! line numbers.

mod documents;
mod json;
mod locate;
mod read;
mod scalar;
mod write;

pub use documents::{Document, documents};
pub use read::{Node, Value, parse};
pub use scalar::{boolean, is_typed};
pub use write::{Style, block, is_plain, quoted};

/// The number of the line that holds the byte at `offset`. The first line is 1.
pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1
}
