//! Tells which of a Secret's values have changed since it was read for editing, without keeping the values.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
};

use indexmap::IndexMap;
use kubetend_kinds::untyped::{meta, text};
use parking_lot::Mutex;
use serde_json::Value as Json;

use super::{VALUE_MAPS, entries};

/// Hashes of the values of the Secrets that were last read for editing, by uid and resource version.
/// An edit's original has only `<hidden>`, so these tell which values someone else has changed since.
#[derive(Default)]
pub struct SecretVersions {
    hasher: RandomState,
    versions: Mutex<IndexMap<SecretVersion, ValueHashes>>,
}

/// The hash of each value, by the JSON pointer of its map and its key in that map.
type ValueHashes = HashMap<(&'static str, String), u64>;

const MAX_VERSIONS: usize = 200;

#[derive(PartialEq, Eq, Hash)]
struct SecretVersion {
    uid: String,
    resource_version: String,
}

fn version_of(secret: &Json) -> SecretVersion {
    SecretVersion { uid: meta(secret, "uid").to_owned(), resource_version: meta(secret, "resourceVersion").to_owned() }
}

impl SecretVersions {
    pub fn remember(&self, secret: &Json) {
        let mut hashes = ValueHashes::new();
        for pointer in VALUE_MAPS {
            hashes.extend(
                entries(secret, pointer).map(|(key, it)| ((pointer, key.clone()), self.hasher.hash_one(text(it)))),
            );
        }
        let mut versions = self.versions.lock();
        versions.insert(version_of(secret), hashes);
        if versions.len() > MAX_VERSIONS {
            versions.shift_remove_index(0);
        }
    }

    /// Returns `now` with only the values that are known not to have changed since `original` was read.
    pub fn unchanged_since(&self, original: &Json, now: &Json) -> Json {
        let mut unchanged = now.clone();
        if version_of(original) == version_of(now) {
            return unchanged;
        }
        let hashes = self.versions.lock().get(&version_of(original)).cloned().unwrap_or_default();
        for pointer in VALUE_MAPS {
            if let Some(values) = unchanged.pointer_mut(pointer).and_then(Json::as_object_mut) {
                values.retain(|key, it| hashes.get(&(pointer, key.clone())) == Some(&self.hasher.hash_one(text(it))));
            }
        }
        unchanged
    }
}
