//! YAML as kubectl reads it, and written so that kubectl reads it back unchanged.
//!
//! The serde YAML crates read YAML 1.2, where `no` is text and `014` is fourteen, and keep no lines.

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

pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1
}
