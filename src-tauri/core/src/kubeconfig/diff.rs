//! What differs between two snapshots.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::{Context, Snapshot};

/// The contexts that one change of the files touched, by id.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ContextsChanged {
    /// Contexts that are new.
    pub added: Vec<String>,
    /// Contexts that are gone.
    pub removed: Vec<String>,
    /// Contexts whose entry, cluster or credentials differ.
    pub changed: Vec<String>,
    /// Pairs of a removed and an added context that differ in name alone.
    pub renamed: Vec<Rename>,
    /// How many watchers stopped, for each removed context that had any.
    pub stopped: BTreeMap<String, usize>,
}

/// A context's old and new id.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Rename {
    /// The old id.
    pub from: String,
    /// The new id.
    pub to: String,
}

/// The weightiest way in which a context changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    /// Another server or CA: it may be another cluster.
    Server,
    /// TLS or proxy settings, or whether the context is usable at all.
    Connection,
    Credentials,
    /// Nothing that a connection depends on.
    Details,
}

#[derive(Default)]
pub struct Diff {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub changed: Vec<(String, Change)>,
    pub renamed: Vec<Rename>,
}

impl Diff {
    pub fn between(old: &Snapshot, new: &Snapshot) -> Self {
        let mut diff = Self::default();
        for (id, context) in &new.contexts {
            match old.contexts.get(id) {
                None => diff.added.push(id.clone()),
                Some(before) => diff.changed.extend(change(before, context).map(|change| (id.clone(), change))),
            }
        }
        diff.removed.extend(old.contexts.keys().filter(|id| !new.contexts.contains_key(*id)).cloned());
        let arrivals = by_content(new, &diff.added);
        for (content, gone) in by_content(old, &diff.removed) {
            if let ([from], Some([to])) = (&gone[..], arrivals.get(&content).map(Vec::as_slice))
                && from.access == to.access
            {
                diff.renamed.push(Rename { from: from.info.id.clone(), to: to.info.id.clone() });
            }
        }
        diff.renamed.sort_by(|a, b| a.from.cmp(&b.from));
        diff
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty()
    }
}

fn by_content<'a>(snapshot: &'a Snapshot, ids: &[String]) -> HashMap<[&'a str; 4], Vec<&'a Context>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for context in ids.iter().filter_map(|id| snapshot.contexts.get(id)) {
        let info = &context.info;
        groups
            .entry([&info.source, &info.cluster, &info.user, &info.namespace].map(String::as_str))
            .or_default()
            .push(context);
    }
    groups
}

fn change(old: &Context, new: &Context) -> Option<Change> {
    match (&old.access, &new.access) {
        (a, b) if a == b => (old.info != new.info).then_some(Change::Details),
        (Ok(a), Ok(b)) if a.endpoint.server != b.endpoint.server || a.endpoint.ca != b.endpoint.ca => {
            Some(Change::Server)
        }
        (Ok(a), Ok(b)) if a.endpoint == b.endpoint => Some(Change::Credentials),
        (Ok(_), Ok(_)) => Some(Change::Connection),
        _ if old.info.server != new.info.server => Some(Change::Server),
        _ => Some(Change::Connection),
    }
}
