//! Hides, reveals and encodes the values of a Secret.

mod redact;
mod versions;

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_kinds::{
    builtin::secret::SecretAnnotations,
    resources::SECRETS,
    untyped::{set, text},
};
use serde_json::{Map, Value as Json};

pub use self::{
    redact::{Redactor, hide_values_of_namespace},
    versions::SecretVersions,
};
use super::address::Address;

pub const HIDDEN: &str = "<hidden>";
pub const CHANGED: &str = "<hidden, and changed>";

pub fn is_secret(address: &Address) -> bool {
    address.is(&[SECRETS])
}

const DATA: &str = "/data";
const STRING_DATA: &str = "/stringData";
/// Tools keep copies of the values there.
const ANNOTATIONS: &str = "/metadata/annotations";
/// JSON pointers to the maps that may hold values.
const VALUE_MAPS: [&str; 3] = [DATA, STRING_DATA, ANNOTATIONS];

fn entries<'a>(object: &'a Json, pointer: &str) -> impl Iterator<Item = (&'a String, &'a Json)> + use<'a> {
    object.pointer(pointer).and_then(Json::as_object).into_iter().flatten()
}

/// Replaces each value with a placeholder, which says whether the value differs from that in `earlier`.
pub fn masked(object: &Json, earlier: Option<&Json>) -> Json {
    let versions = [Some(object), earlier].into_iter().flatten();
    let values = versions.flat_map(|it| entries(it, DATA).chain(entries(it, STRING_DATA)));
    let annotations = SecretAnnotations::new(values.map(|(_, value)| text(value)));
    let mut masked = object.clone();
    for pointer in VALUE_MAPS {
        for (key, value) in masked.pointer_mut(pointer).and_then(Json::as_object_mut).into_iter().flatten() {
            if pointer != ANNOTATIONS || annotations.is_sensitive(key, text(value)) {
                let was = earlier.and_then(|earlier| earlier.pointer(pointer)?.get(key));
                *value = if was.is_some_and(|was| was != value) { CHANGED } else { HIDDEN }.into();
            }
        }
    }
    masked
}

/// Hides every value and every annotation, so that the Secret can be written to the journal.
pub fn without_values(object: &Json) -> Json {
    let mut object = object.clone();
    for pointer in VALUE_MAPS {
        for (_, value) in object.pointer_mut(pointer).and_then(Json::as_object_mut).into_iter().flatten() {
            *value = HIDDEN.into();
        }
    }
    object
}

/// Puts back the values that [`masked`] hid.
pub fn unmasked(masked: &Json, real: &Json) -> Json {
    let mut object = masked.clone();
    for pointer in VALUE_MAPS {
        for (key, value) in object.pointer_mut(pointer).and_then(Json::as_object_mut).into_iter().flatten() {
            if let Some(real) = real.pointer(pointer).and_then(|it| it.get(key)).filter(|_| value == HIDDEN) {
                *value = real.clone();
            }
        }
    }
    object
}

/// Returns the path of a field that still has the placeholder, which must not be stored as its value.
pub fn still_hidden(object: &Json) -> Option<String> {
    let field = |pointer: &str| {
        let (key, _) = entries(object, pointer).find(|(_, value)| *value == HIDDEN)?;
        Some(format!("{}.{key}", pointer[1..].replace('/', ".")))
    };
    VALUE_MAPS.into_iter().find_map(field)
}

pub fn decoded(value: &Json) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(value.as_str()?).ok()?).ok()
}

/// Decodes the values that are text, and moves them to `stringData`.
pub fn revealed(object: &Json) -> Json {
    let mut plain = Map::new();
    let mut binary = Map::new();
    for (key, value) in entries(object, DATA) {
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

/// Moves a Secret's `stringData` into `data`, as the server does. A value that is not text stays, for the server to
/// refuse.
pub fn as_stored(address: &Address, object: &Json) -> Json {
    let mut stored = object.clone();
    if !is_secret(address) {
        return stored;
    }
    for (key, value) in entries(object, STRING_DATA).filter(|(_, value)| value.is_string()) {
        set(&mut stored, &["data", key], Some(BASE64_STANDARD.encode(text(value)).into()));
        set(&mut stored, &["stringData", key], None);
    }
    if entries(&stored, STRING_DATA).next().is_none() {
        set(&mut stored, &["stringData"], None);
    }
    stored
}
