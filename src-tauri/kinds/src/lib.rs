//! What Kubetend knows about each kind: its health, its references, its summary and what a change to it loses.
//!
//! Each built-in kind has a module in [`builtin`] that implements `Rules` for a struct of the fields that it reads.
//! Any other kind is judged in [`custom`], by a rule file or by the API conventions.
//! [`Object`] is the way in.
//!
//! This crate does no I/O and reads no clock. The time is an argument, and other objects come through an
//! [`ObjectReader`](reader::ObjectReader).

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

pub mod access;
pub mod builtin;
pub mod compute;
pub mod custom;
pub mod effects;
pub mod fields;
#[cfg(test)]
mod fixtures;
pub mod gitops;
pub mod health;
pub mod helm;
mod merge_keys;
pub mod meta;
mod normalize;
mod object;
pub mod owners;
mod parse;
pub mod patch;
pub mod promotion;
pub mod reader;
pub mod references;
pub mod resources;
mod rules;
mod selector;
pub mod summary;
pub mod traffic;
pub mod untyped;
pub mod usage;

pub use normalize::{copy_manifest, normalize};
pub use object::Object;
pub use parse::parse;
pub use selector::Selector;
