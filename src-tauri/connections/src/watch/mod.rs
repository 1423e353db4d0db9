//! Watchers: jobs that keep a cache of a resource, and feed it to their subscribers.
//!
//! The registry runs a [`Watcher`] as a job (`job.rs`). Each run makes attempts in a loop (`retry.rs`).
//! An attempt lists and watches a resource (`follow.rs`), and stores what
//! arrives in the watcher's cache. Each subscriber reads the cache's changes through a [`Feed`].

mod backoff;
mod cache;
pub mod cells;
mod custom_rows;
mod decode;
mod entry;
mod feed;
mod follow;
mod history;
mod job;
mod list;
pub mod once;
mod owned_watcher;
mod resource_api;
mod retry;
mod search;
mod subscription;
#[cfg(test)]
mod tests;
mod watcher;
mod writer;

pub use backoff::{Backoff, Verdict};
pub use cells::{Cell, Column};
pub use custom_rows::RuleSource;
#[cfg(feature = "test-util")]
pub use entry::LabelSet;
pub use entry::{Entry, Item};
pub use feed::{Delta, EntryChange, Feed};
pub use job::{attach, is_stopped, pin, resume};
pub use owned_watcher::OwnedWatcher;
pub use search::{Found, find};
pub use subscription::{Batch, Subscription};
pub use watcher::Watcher;

#[cfg(feature = "test-util")]
mod fuzz;
#[cfg(feature = "test-util")]
pub use fuzz::fuzz;
