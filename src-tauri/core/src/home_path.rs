//! Expands the `~` of a path that the user has typed, as a shell would.

use std::{env, path::PathBuf};

pub fn expand(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
