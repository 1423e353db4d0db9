//! Small functions on strings.

use std::{fmt::Write, time::Duration};

use ring::rand::{SystemRandom, generate};

use crate::{Error, Result};

/// Formats a number with a noun in the singular or plural: "1 watcher", "4 watchers".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// The SHA-256 digest of `bytes`, in lowercase hex.
pub fn sha256(bytes: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes);
    digest.as_ref().iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// Returns 32 hex digits that nobody can guess.
pub fn random_token() -> Result<String> {
    let bytes = generate::<[u8; 32]>(&SystemRandom::new()).map_err(|_| Error::internal("making a token"))?;
    Ok(sha256(&bytes.expose())[..32].to_owned())
}

/// Returns the hunks of a unified diff, or `""` if the texts are equal.
pub fn diff_texts(before: &str, after: &str) -> String {
    let diff = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(before, after);
    diff.unified_diff().context_radius(4).to_string()
}

/// Removes duplicates, and keeps the strings in the order of their first appearance.
pub fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
