//! A Secret's values: hidden, or as plain text.

use std::{
    cmp::Reverse,
    collections::HashMap,
    hash::{BuildHasher, RandomState},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::{Map, Value as Json};

use super::address::Address;
use crate::{
    model::Error,
    object::{meta, set, text},
    secret_annotations::SecretAnnotations,
};

pub const HIDDEN: &str = "<hidden>";
const CHANGED: &str = "<hidden, and changed>";
/// Hiding a shorter value wherever it occurs would leave no message readable.
const SHORTEST: usize = 4;

pub fn is_secret(address: &Address) -> bool {
    address.is(&["secrets"])
}

/// Where the values are, and where tools keep a copy of them.
const PLACES: [&str; 3] = ["/data", "/stringData", "/metadata/annotations"];

fn entries<'a>(object: &'a Json, place: &str) -> impl Iterator<Item = (&'a String, &'a Json)> + use<'a> {
    object.pointer(place).and_then(Json::as_object).into_iter().flatten()
}

/// A value that is not the same in `earlier` says so.
pub fn masked(object: &Json, earlier: Option<&Json>) -> Json {
    let versions = [Some(object), earlier].into_iter().flatten();
    let values = versions.flat_map(|it| entries(it, "/data").chain(entries(it, "/stringData")));
    let annotations = SecretAnnotations::new(values.map(|(_, value)| text(value)));
    let mut masked = object.clone();
    for place in PLACES {
        for (key, value) in masked.pointer_mut(place).and_then(Json::as_object_mut).into_iter().flatten() {
            if place != PLACES[2] || annotations.is_sensitive(key, text(value)) {
                let was = earlier.and_then(|earlier| earlier.pointer(place)?.get(key));
                *value = if was.is_some_and(|was| was != value) { CHANGED } else { HIDDEN }.into();
            }
        }
    }
    masked
}

/// For the journal: every annotation is hidden too.
pub fn without_values(object: &Json) -> Json {
    let mut object = object.clone();
    for place in PLACES {
        for (_, value) in object.pointer_mut(place).and_then(Json::as_object_mut).into_iter().flatten() {
            *value = HIDDEN.into();
        }
    }
    object
}

/// Hashes of the values of the Secrets that were last read for editing, by uid and resource version.
/// An edit's original has only `<hidden>`, so these tell which values someone else has changed since.
#[derive(Default)]
pub struct SecretVersions {
    hasher: RandomState,
    versions: Mutex<IndexMap<[String; 2], ValueHashes>>,
}

/// By place and key.
type ValueHashes = HashMap<(&'static str, String), u64>;

const MAX_VERSIONS: usize = 200;

fn version_of(secret: &Json) -> [String; 2] {
    ["uid", "resourceVersion"].map(|field| meta(secret, field).to_owned())
}

impl SecretVersions {
    pub fn remember(&self, secret: &Json) {
        let mut hashes = ValueHashes::new();
        for place in PLACES {
            hashes
                .extend(entries(secret, place).map(|(key, it)| ((place, key.clone()), self.hasher.hash_one(text(it)))));
        }
        let mut versions = self.versions.lock();
        versions.insert(version_of(secret), hashes);
        if versions.len() > MAX_VERSIONS {
            versions.shift_remove_index(0);
        }
    }

    /// `now`, with only those values that are known to be the same in the version that `original` shows.
    pub fn unchanged_since(&self, original: &Json, now: &Json) -> Json {
        let mut unchanged = now.clone();
        if version_of(original) == version_of(now) {
            return unchanged;
        }
        let hashes = self.versions.lock().get(&version_of(original)).cloned().unwrap_or_default();
        for place in PLACES {
            if let Some(values) = unchanged.pointer_mut(place).and_then(Json::as_object_mut) {
                values.retain(|key, it| hashes.get(&(place, key.clone())) == Some(&self.hasher.hash_one(text(it))));
            }
        }
        unchanged
    }
}

/// Puts back the values that [`masked`] hid.
pub fn unmasked(masked: &Json, real: &Json) -> Json {
    let mut object = masked.clone();
    for place in PLACES {
        for (key, value) in object.pointer_mut(place).and_then(Json::as_object_mut).into_iter().flatten() {
            if let Some(real) = real.pointer(place).and_then(|it| it.get(key)).filter(|_| value == HIDDEN) {
                *value = real.clone();
            }
        }
    }
    object
}

/// A field that would be stored as the word that stands for its value.
pub fn still_hidden(object: &Json) -> Option<String> {
    let field = |place: &str| {
        let (key, _) = entries(object, place).find(|(_, value)| *value == HIDDEN)?;
        Some(format!("{}.{key}", place[1..].replace('/', ".")))
    };
    PLACES.into_iter().find_map(field)
}

pub fn decoded(value: &Json) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(value.as_str()?).ok()?).ok()
}

/// With the values that are text under `stringData`.
pub fn revealed(object: &Json) -> Json {
    let (mut plain, mut binary) = (Map::new(), Map::new());
    for (key, value) in entries(object, "/data") {
        match decoded(value) {
            Some(text) => plain.insert(key.clone(), text.into()),
            None => binary.insert(key.clone(), value.clone()),
        };
    }
    let mut object = object.clone();
    for (field, values) in [("stringData", plain), ("data", binary)] {
        set(&mut object, &[field], (!values.is_empty()).then(|| values.into()));
    }
    object
}

/// As the server stores it. A value that is not text stays where it is, for the server to refuse.
pub fn folded(address: &Address, object: &Json) -> Json {
    let mut folded = object.clone();
    for (key, value) in entries(object, "/stringData").filter(|(_, value)| is_secret(address) && value.is_string()) {
        set(&mut folded, &["data", key], Some(BASE64_STANDARD.encode(text(value)).into()));
        set(&mut folded, &["stringData", key], None);
    }
    if is_secret(address) && entries(&folded, "/stringData").next().is_none() {
        set(&mut folded, &["stringData"], None);
    }
    folded
}

/// The values to take out of what the server says. A webhook may quote them.
pub struct Values(Vec<String>);

pub fn values<'a>(address: &Address, objects: impl Iterator<Item = &'a Json>) -> Values {
    let mut values = Vec::new();
    for object in objects.filter(|_| is_secret(address)) {
        for (_, value) in PLACES[..2].iter().flat_map(|place| entries(object, place)) {
            let plain = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            values.extend([BASE64_STANDARD.encode(&plain), plain].into_iter().chain(decoded(value)));
        }
    }
    values.extend(values.iter().flat_map(|value| value.lines()).map(|line| line.trim().to_owned()).collect::<Vec<_>>());
    values.retain(|value| value.len() >= SHORTEST);
    values.sort_by_key(|value| Reverse(value.len()));
    Values(values)
}

impl Values {
    pub fn text(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, value| text.replace(value, HIDDEN))
    }

    pub fn error(&self, mut error: Error) -> Error {
        error.message = self.text(&error.message);
        for remark in &mut error.remarks {
            remark.message = self.text(&remark.message);
        }
        error
    }
}
