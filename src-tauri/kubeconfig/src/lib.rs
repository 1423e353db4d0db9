//! Finds, reads, merges, diffs, watches and edits kubeconfig files. This crate knows nothing of resource watchers.
//!
//! It does not use kube's own kubeconfig reader, which merges files differently from kubectl, panics on some files, and
//! quotes their lines in its errors.
//!
//! No type that holds a credential implements `Debug` or `Serialize`.

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

mod access;
mod describe;
mod diff;
mod document;
pub mod edit;
mod encoding;
mod files;
mod follow;
mod listing;
mod loader;
mod location;
mod merge;
mod naming;
mod symlinks;
pub mod yaml;

pub use access::{Access, Credentials, Endpoint, Identity, Oidc};
pub use describe::secret_arguments;
pub use diff::{ContextChange, Diff, Rename};
pub use document::Exec;
pub use encoding::decode;
pub use files::read_optional;
pub use follow::FileWatcher;
pub use listing::{Colour, ContextInfo, ContextList, Lock, LoginMethod, Mark, Problem, Production, SourceInfo};
pub use loader::Loader;
pub use location::{absolute, default_files, split_kubeconfig_var};
pub use merge::{Context, Snapshot};
pub use naming::{Aliases, clean_alias};
