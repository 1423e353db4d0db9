//! The `FieldsV1` format: a tree whose keys are `f:NAME` for a field, `k:KEYS` or `v:VALUE` for an item
//! of a list, and `.` for the node itself.

use std::collections::BTreeSet;

use kubetend_kinds::untyped::{entries, list, set};
use serde_json::{Value as Json, json};

/// The keys that lead from the root to a member.
pub type Path = Vec<String>;

#[derive(Clone, Default, PartialEq)]
pub struct FieldSet(BTreeSet<Path>);

impl FieldSet {
    pub fn parse(tree: &Json) -> Self {
        let mut fields = Self::default();
        fields.collect(&[], tree);
        fields
    }

    fn collect(&mut self, parent: &[String], node: &Json) {
        for (key, child) in entries(node).filter(|(key, _)| *key != ".") {
            let path = [parent, &[key.to_owned()]].concat();
            self.collect(&path, child);
            if entries(child).next().is_none() || child.get(".").is_some() {
                self.0.insert(path);
            }
        }
    }

    pub fn to_json(&self) -> Json {
        let mut tree = json!({});
        for path in &self.0 {
            let mut keys: Vec<_> = path.iter().map(String::as_str).collect();
            if self.has_member_below(path) {
                keys.push(".");
            }
            set(&mut tree, &keys, Some(json!({})));
        }
        tree
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter()
    }

    pub fn contains(&self, path: &[String]) -> bool {
        self.0.contains(path)
    }

    pub fn has_member_below(&self, path: &Path) -> bool {
        self.0.range(path.clone()..).find(|member| *member != path).is_some_and(|member| member.starts_with(path))
    }

    /// The longest start of `path` that is a member, or has one below it.
    pub fn shared_prefix<'a>(&self, path: &'a [String]) -> &'a [String] {
        let is_shared = |prefix: &&[String]| self.contains(prefix) || self.has_member_below(&prefix.to_vec());
        (1..=path.len()).rev().map(|length| &path[..length]).find(is_shared).unwrap_or_default()
    }

    pub fn retain(&mut self, keep: impl FnMut(&Path) -> bool) {
        self.0.retain(keep);
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(&self.0 & &other.0)
    }

    pub fn difference(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }
}

/// Returns whether a path leads to something in an object.
pub fn exists(value: &Json, path: &[String]) -> bool {
    let Some((key, rest)) = path.split_first() else { return true };
    let child = match key.strip_prefix("f:") {
        Some(name) => value.get(name),
        None => list(value).iter().find(|item| is_item(key, item)),
    };
    child.is_some_and(|child| exists(child, rest))
}

/// Removes from an object what a path leads to.
pub fn remove(value: &mut Json, path: &[String]) {
    let Some((key, rest)) = path.split_first() else { return };
    if let Some(name) = key.strip_prefix("f:") {
        match value.get_mut(name) {
            Some(inner) if !rest.is_empty() => remove(inner, rest),
            _ => set(value, &[name], None),
        }
        return;
    }
    let Some(items) = value.as_array_mut() else { return };
    let Some(position) = items.iter().position(|item| is_item(key, item)) else { return };
    if rest.is_empty() {
        items.remove(position);
    } else {
        remove(&mut items[position], rest);
    }
}

fn is_item(key: &str, item: &Json) -> bool {
    let Some((prefix, text)) = key.split_once(':') else { return false };
    match (prefix, serde_json::from_str::<Json>(text)) {
        ("k", Ok(keys)) => entries(&keys).all(|(name, value)| item[name] == *value),
        ("v", Ok(value)) => *item == value,
        _ => false,
    }
}
