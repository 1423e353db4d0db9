//! Keeps JSON from taking memory out of proportion. As a tree, two bytes of it can take a hundred times that.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{SeqAccess, Visitor},
};

use crate::model::{Error, ErrorCode, Result};

const MAX_TREE: usize = 512 << 20;
/// What a map that is not empty takes, and any other value, at most.
const MAP: usize = 700;
const VALUE: usize = 96;

/// Fails if the tree of this text might take more than the limit. `what` begins the sentence.
pub fn check_tree_size(json: &[u8], what: &str) -> Result<()> {
    if json.len() <= MAX_TREE / MAP {
        return Ok(());
    }
    let maps = memchr::memchr_iter(b'{', json).filter(|at| json.get(at + 1) != Some(&b'}')).count();
    if maps.saturating_mul(MAP).saturating_add(memchr::memchr2_iter(b',', b'[', json).count() * VALUE) > MAX_TREE {
        let message = format!("{what} has so many values that it would take more than {} MiB to read", MAX_TREE >> 20);
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    Ok(())
}

/// A list of `N` items at most.
pub struct AtMost<T, const N: usize>(pub Vec<T>);

/// What serde's error says of a longer one.
pub const TOO_MANY: &str = "too many items";

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for AtMost<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Counter(PhantomData))
    }
}

struct Counter<T, const N: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const N: usize> Visitor<'de> for Counter<T, N> {
    type Value = AtMost<T, N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            if items.len() == N {
                return Err(serde::de::Error::custom(format_args!("{TOO_MANY} ({N} at most)")));
            }
            items.push(item);
        }
        Ok(AtMost(items))
    }
}
