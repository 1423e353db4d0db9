//! What Kubetend knows about each kind.

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

pub mod object;
pub mod secret_annotations;
