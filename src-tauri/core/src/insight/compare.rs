//! Compares two objects side by side, without the fields that differ between any two objects.

use std::time::Duration;

use kubetend_client::Session;
use kubetend_common::text::sha256;
use kubetend_kinds::{
    builtin::secret::{SecretAnnotations, is_secret},
    normalize,
    promotion::{Difference, differences},
    resources::SECRETS,
    untyped::{entries, text},
};
use serde::Serialize;
use serde_json::Value as Json;
use similar::{DiffTag, TextDiff};

use super::{
    Target,
    reader::{ClusterReader, FetchKey, parse_entry, secret_path, single_object},
};
use crate::changes::yaml;

const MAX_LINES: usize = 5000;
const MAX_FIELDS: usize = 1000;
const MAX_LINE_BYTES: usize = 2000;
/// How much of what is equal stays before a difference, where a comparison is cut.
const CONTEXT_LINES: usize = 3;
const CONTEXT_BYTES: usize = 200;
const ELLIPSIS: &str = "…";

/// Two objects as YAML, line by line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Comparison {
    /// Whether the left and the right object exist. Null while that is not known, and then there are no lines.
    pub exists: [Option<bool>; 2],
    /// The paired lines, 5,000 at most. If there are more, `…` stands for each long run of equal lines.
    pub lines: Vec<Pairing>,
    /// How many lines differ, in all.
    pub differences: usize,
    /// The fields that differ, 1,000 at most. The change `promote` takes their paths.
    pub fields: Vec<FieldDifference>,
}

/// A field in which the two objects differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FieldDifference {
    /// Such as `spec.containers[name="web"].image`.
    pub path: String,
    /// The values as YAML, cut as a line is. A Secret's are hidden.
    #[serde(flatten)]
    pub values: Pairing,
}

/// One line of the left object, beside the matching line of the right one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Pairing {
    /// Null if only the right has a line here.
    pub left: Option<String>,
    /// Null if only the left has a line here.
    pub right: Option<String>,
    /// Whether the lines differ. Long lines are cut to the part around their first difference.
    pub differs: bool,
}

/// One of the two objects of a comparison.
enum ComparedObject {
    /// The object has not been read yet, or cannot be read.
    Unknown,
    Missing,
    Found(Json),
}

impl ComparedObject {
    fn exists(&self) -> Option<bool> {
        match self {
            Self::Unknown => None,
            Self::Missing => Some(false),
            Self::Found(_) => Some(true),
        }
    }
}

pub fn answer(reader: &mut ClusterReader, left: &Target, right: &Target) -> Comparison {
    let left = read_object(reader, left);
    let right = read_object(reader, right);
    let exists = [left.exists(), right.exists()];
    if exists.contains(&None) {
        return Comparison { exists, lines: Vec::new(), differences: 0, fields: Vec::new() };
    }
    let left_yaml = redacted_yaml(&left, &right, "<hidden: one value>");
    let right_yaml = redacted_yaml(&right, &left, "<hidden: another value>");
    let mut lines = pair_lines(&left_yaml, &right_yaml);
    let differences = lines.iter().filter(|line| line.differs).count();
    if lines.len() > MAX_LINES {
        lines = fold_equal_lines(&lines);
        lines.truncate(MAX_LINES);
    }
    Comparison { exists, lines, differences, fields: differing_fields(&left, &right) }
}

fn differing_fields(left: &ComparedObject, right: &ComparedObject) -> Vec<FieldDifference> {
    let (ComparedObject::Found(left), ComparedObject::Found(right)) = (left, right) else { return Vec::new() };
    let has_secret = is_secret(left) || is_secret(right);
    let describe = |difference: Difference<'_>| {
        let path = difference.path();
        let is_hidden = has_secret && path.starts_with("data");
        let show = |value| if is_hidden { "<hidden>".into() } else { yaml(value).trim_end().to_owned() };
        let values = pair(difference.source.map(show).as_deref(), difference.destination.map(show).as_deref(), true);
        FieldDifference { path, values }
    };
    let mut all = differences(left, right);
    // A Secret's annotations are left out. A sensitive one has been removed, and would be listed as not set.
    all.retain(|difference| !(has_secret && difference.path().starts_with("metadata.annotations")));
    all.into_iter().take(MAX_FIELDS).map(describe).collect()
}

fn read_object(reader: &mut ClusterReader, target: &Target) -> ComparedObject {
    let snapshot = reader.watch(single_object(target));
    let Some(entry) = snapshot.get(&target.key()) else {
        return if snapshot.is_complete { ComparedObject::Missing } else { ComparedObject::Unknown };
    };
    let object = parse_entry(entry);
    if !is_secret(&object) {
        return ComparedObject::Found(normalize(&target.resource, &object));
    }
    let path = secret_path(&target.namespace, &target.name);
    let read = |session: Session| async move { session.get_json(&path).await.map(hash_secret_values) };
    match reader.fetch(FetchKey::new(&target.context, SECRETS, &target.key()), entry.version(), read) {
        Some(secret) => ComparedObject::Found(normalize(SECRETS, &secret)),
        None => ComparedObject::Unknown,
    }
}

/// Writes an object as YAML, with a placeholder for each value of a Secret. A value that differs from the one in
/// `other` gets `differing_placeholder`, so that the diff shows its line.
fn redacted_yaml(object: &ComparedObject, other: &ComparedObject, differing_placeholder: &str) -> String {
    let ComparedObject::Found(object) = object else { return String::new() };
    if !is_secret(object) {
        return yaml(object);
    }
    let other_data = match other {
        ComparedObject::Found(other) => &other["data"],
        _ => &Json::Null,
    };
    let mut secret = object.clone();
    if let Some(data) = secret.get_mut("data").and_then(Json::as_object_mut) {
        for (key, value) in data {
            let differs = other_data.get(key).is_some_and(|other_value| other_value != value);
            *value = if differs { differing_placeholder } else { "<hidden>" }.into();
        }
    }
    yaml(&secret)
}

fn pair_lines(left: &str, right: &str) -> Vec<Pairing> {
    let left: Vec<_> = left.lines().collect();
    let right: Vec<_> = right.lines().collect();
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&left, &right);
    let mut pairings = Vec::new();
    for operation in diff.ops() {
        let (tag, left_range, right_range) = operation.as_tag_tuple();
        let left_lines = &left[left_range];
        let right_lines = &right[right_range];
        for index in 0..left_lines.len().max(right_lines.len()) {
            pairings.push(pair(left_lines.get(index).copied(), right_lines.get(index).copied(), tag != DiffTag::Equal));
        }
    }
    pairings
}

fn pair(left: Option<&str>, right: Option<&str>, differs: bool) -> Pairing {
    let bytes = left.unwrap_or_default().bytes().zip(right.unwrap_or_default().bytes());
    let equal_bytes = if differs { bytes.take_while(|(left, right)| left == right).count() } else { 0 };
    let start = if equal_bytes + CONTEXT_BYTES > MAX_LINE_BYTES { equal_bytes - CONTEXT_BYTES } else { 0 };
    let excerpt = |line: &str| {
        let rest = &line[line.floor_char_boundary(start)..];
        let shown = &rest[..rest.floor_char_boundary(MAX_LINE_BYTES)];
        let before = if start > 0 { ELLIPSIS } else { "" };
        let after = if shown.len() < rest.len() { ELLIPSIS } else { "" };
        [before, shown, after].concat()
    };
    Pairing { left: left.map(excerpt), right: right.map(excerpt), differs }
}

/// Keeps the lines that differ and those near them. One line stands for each run of the others.
fn fold_equal_lines(lines: &[Pairing]) -> Vec<Pairing> {
    let gap = pair(Some(ELLIPSIS), Some(ELLIPSIS), false);
    let mut folded = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let nearby = &lines[index.saturating_sub(CONTEXT_LINES)..lines.len().min(index + CONTEXT_LINES + 1)];
        if nearby.iter().any(|line| line.differs) {
            folded.push(line.clone());
        } else if folded.last() != Some(&gap) {
            folded.push(gap.clone());
        }
    }
    folded
}

/// Replaces each value of a Secret with its hash, and removes the sensitive annotations.
///
/// No hash may leave the backend, because a short value could be guessed from it.
pub fn hash_secret_values(mut secret: Json) -> Json {
    let annotation_rule = SecretAnnotations::new(entries(&secret["data"]).map(|(_, value)| text(value)));
    if let Some(data) = secret.get_mut("data").and_then(Json::as_object_mut) {
        for value in data.values_mut() {
            *value = sha256(text(value).as_bytes()).into();
        }
    }
    if let Some(annotations) = secret.pointer_mut("/metadata/annotations").and_then(Json::as_object_mut) {
        annotations.retain(|key, value| !annotation_rule.is_sensitive(key, text(value)));
    }
    secret
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_around_its_difference() {
        let equal = "é".repeat(3000);
        let lines = pair_lines(&format!("{equal}1{equal}"), &format!("{equal}2{equal}"));
        let sides = [&lines[0].left, &lines[0].right].map(|side| side.as_ref().unwrap().replace('é', ""));
        assert_eq!(sides, ["…1…", "…2…"]);
    }

    #[test]
    fn a_difference_after_many_equal_lines_is_kept() {
        let equal = "same\n".repeat(MAX_LINES);
        let lines = fold_equal_lines(&pair_lines(&format!("{equal}1"), &format!("{equal}2")));
        let left: Vec<_> = lines.iter().map(|line| line.left.as_deref().unwrap()).collect();
        assert_eq!(left, ["…", "same", "same", "same", "1"]);
    }
}
