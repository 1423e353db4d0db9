//! Limits the memory that parsing JSON can take. A parsed tree can be a hundred times as large as its text.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{SeqAccess, Visitor},
};

use crate::{Error, ErrorCode, Result};

const MAX_TREE_BYTES: usize = 512 << 20;
/// An upper bound on the memory that a non-empty map takes in the parsed tree.
const BYTES_PER_MAP: usize = 700;
/// An upper bound on the memory that any other value takes.
const BYTES_PER_VALUE: usize = 96;

/// Fails if the parsed tree of `json` might exceed the memory limit. `what` is the subject of the error message.
pub fn check_tree_size(json: &[u8], what: &str) -> Result<()> {
    if json.len() <= MAX_TREE_BYTES / BYTES_PER_MAP {
        return Ok(());
    }
    let non_empty_maps = memchr::memchr_iter(b'{', json).filter(|brace| json.get(brace + 1) != Some(&b'}')).count();
    let values = memchr::memchr2_iter(b',', b'[', json).count();
    let estimated_bytes = non_empty_maps.saturating_mul(BYTES_PER_MAP).saturating_add(values * BYTES_PER_VALUE);
    if estimated_bytes > MAX_TREE_BYTES {
        let message =
            format!("{what} has so many values that it would take more than {} MiB to read", MAX_TREE_BYTES >> 20);
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    Ok(())
}

/// A list that fails to deserialize if it has more than `N` items.
pub struct AtMost<T, const N: usize>(pub Vec<T>);

/// The start of the serde error that [`AtMost`] gives for a list that is too long.
pub const TOO_MANY_ITEMS: &str = "too many items";

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for AtMost<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(AtMostVisitor(PhantomData))
    }
}

struct AtMostVisitor<T, const N: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const N: usize> Visitor<'de> for AtMostVisitor<T, N> {
    type Value = AtMost<T, N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            if items.len() == N {
                return Err(serde::de::Error::custom(format_args!("{TOO_MANY_ITEMS} ({N} at most)")));
            }
            items.push(item);
        }
        Ok(AtMost(items))
    }
}
