//! Lists the fields in which two objects differ, and carries single ones from one object to the other.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::{
    fields::{Keyed, LIST_KEYS, keyed},
    untyped::entries,
};

/// The maps and lists whose entries are chosen one by one, even if one object lacks the whole map or list.
const COLLECTIONS: [&str; 8] = ["annotations", "binaryData", "data", "env", "labels", "limits", "metadata", "requests"];

/// A field whose value differs between the source and the destination.
pub struct Difference<'a> {
    steps: Vec<Step>,
    /// `None` if the source lacks the field.
    pub source: Option<&'a Json>,
    pub destination: Option<&'a Json>,
}

/// One step on the way from an object to a field.
#[derive(Clone)]
enum Step {
    Field(String),
    Item {
        /// The field that tells the list's items apart.
        key: &'static str,
        /// That field's value, as JSON text.
        id: String,
        /// The ids of the items before this one in the source.
        earlier_ids: Vec<String>,
    },
}

/// Ignores the order of the items that have a key, such as containers.
pub fn differences<'a>(source: &'a Json, destination: &'a Json) -> Vec<Difference<'a>> {
    Difference { steps: Vec::new(), source: Some(source), destination: Some(destination) }.split()
}

impl<'a> Difference<'a> {
    /// Returns a path such as `spec.containers[name="web"].image`.
    pub fn path(&self) -> String {
        let parts = self.steps.iter().map(|step| match step {
            Step::Field(name) => format!(".{name}"),
            Step::Item { key, id, .. } => format!("[{key}={id}]"),
        });
        parts.collect::<String>().replacen('.', "", 1)
    }

    /// Gives the field of `object` the source's value, or removes it if the source lacks it.
    pub fn carry_to(&self, object: &mut Json) {
        put(object, &self.steps, self.source);
    }

    /// Returns the smallest differences that this one consists of.
    fn split(self) -> Vec<Self> {
        if self.source == self.destination {
            return Vec::new();
        }
        let is_collection = matches!(self.steps.last(), Some(Step::Field(name)) if COLLECTIONS.contains(&&**name));
        if !is_collection && (self.source.is_none() || self.destination.is_none()) {
            return vec![self];
        }
        match self.split_map().or_else(|| LIST_KEYS.iter().find_map(|key| self.split_list(key))) {
            Some(parts) => parts.into_iter().flat_map(Self::split).collect(),
            None => vec![self],
        }
    }

    fn split_map(&self) -> Option<Vec<Self>> {
        let maps = || self.source.into_iter().chain(self.destination);
        if !maps().all(Json::is_object) {
            return None;
        }
        let names: BTreeSet<_> = maps().flat_map(entries).map(|(name, _)| name).collect();
        let part = |name: &str| {
            let field = |map: Option<&'a Json>| map?.get(name);
            self.part(Step::Field(name.into()), field(self.source), field(self.destination))
        };
        Some(names.into_iter().map(part).collect())
    }

    fn split_list(&self, key: &'static str) -> Option<Vec<Self>> {
        let source = keyed(self.source, key)?;
        let destination = keyed(self.destination, key)?;
        let ids = source.keys().chain(destination.keys().filter(|id| !source.contains_key(*id)));
        let part = |id: &String| {
            let earlier_ids = source.keys().take_while(|it| *it != id).cloned().collect();
            let item = |items: &Keyed<'a>| items.get(id).copied();
            self.part(Step::Item { key, id: id.clone(), earlier_ids }, item(&source), item(&destination))
        };
        Some(ids.map(part).collect())
    }

    fn part(&self, step: Step, source: Option<&'a Json>, destination: Option<&'a Json>) -> Self {
        Self { steps: self.steps.iter().cloned().chain([step]).collect(), source, destination }
    }
}

fn put(parent: &mut Json, steps: &[Step], value: Option<&Json>) {
    let Some((step, rest)) = steps.split_first() else { return };
    if parent.is_null() {
        *parent = if matches!(step, Step::Field(_)) { json!({}) } else { json!([]) };
    }
    match (step, parent) {
        (Step::Field(name), Json::Object(fields)) => match value {
            _ if !rest.is_empty() => put(fields.entry(name).or_insert(Json::Null), rest, value),
            Some(value) => drop(fields.insert(name.clone(), value.clone())),
            None => drop(fields.remove(name)),
        },
        (Step::Item { key, id, earlier_ids }, Json::Array(items)) => {
            let ids: Vec<_> = items.iter().map(|item| item[key].to_string()).collect();
            match (ids.iter().position(|it| it == id), value) {
                (Some(at), _) if !rest.is_empty() => put(&mut items[at], rest, value),
                (Some(at), None) => drop(items.remove(at)),
                // The order matters for init containers, and for variables that refer to others.
                (None, Some(value)) => {
                    let after_earlier = ids.iter().rposition(|it| earlier_ids.contains(it)).map_or(0, |at| at + 1);
                    items.insert(after_earlier, value.clone());
                }
                _ => {}
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::yaml;

    #[test]
    fn each_difference_is_carried_alone_and_all_together_give_the_source() {
        let source =
            yaml("{replicas: 1, c: [{name: a, image: two, env: [{name: X}, {name: Z}]}, {name: new}, {name: b}]}");
        let destination = yaml("{replicas: 9, paused: true, c: [{name: a, image: one}, {name: b}, {name: old}]}");
        let all = differences(&source, &destination);
        let paths: Vec<_> = all.iter().map(|it| it.path().replace('"', "")).collect();
        let in_a = ["env[name=X]", "env[name=Z]", "image"].map(|field| format!("c[name=a].{field}"));
        assert_eq!(paths[..3], in_a);
        assert_eq!(paths[3..], ["c[name=new]", "c[name=old]", "paused", "replicas"]);

        let mut object = destination.clone();
        all[2].carry_to(&mut object);
        assert_eq!(object, yaml("{replicas: 9, paused: true, c: [{name: a, image: two}, {name: b}, {name: old}]}"));
        all.iter().for_each(|difference| difference.carry_to(&mut object));
        assert_eq!(object, source);
    }
}
