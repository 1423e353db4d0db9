//! Watchers: jobs that keep a cache of a resource or of a log, and feed it to their subscribers.

mod attempts;
mod backoff;
mod cache;
pub mod cells;
mod decode;
mod entry;
mod feed;
mod follow;
mod job;
mod list;
mod log;
pub mod once;
mod owned_watcher;
mod search;
mod source;
mod subscription;
#[cfg(test)]
mod tests;
mod watcher;
mod witness;
mod writer;

pub use backoff::{Backoff, Verdict};
pub use cells::{Cell, Column, Tone};
#[cfg(any(test, fuzzing))]
pub use entry::LabelSet;
pub use entry::{Entry, Item};
pub use feed::{Delta, Feed, Revision};
pub use job::{attach, pin, resume};
pub use owned_watcher::OwnedWatcher;
pub use search::{Found, find};
pub use subscription::{Batch, Subscription};
pub use watcher::Watcher;

#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(any(test, fuzzing))]
pub use fuzz::exercise;
