//! Compares two snapshots, and finds the contexts that were added, removed, changed or renamed.

use std::collections::HashMap;

use serde::Serialize;

use super::{Context, ContextInfo, Snapshot};

/// The most significant way in which a context changed.
#[derive(Clone, Copy, PartialEq)]
pub enum ContextChange {
    /// The server or its CA changed, so the context may point to a different cluster.
    Server,
    /// TLS or proxy settings changed, or the context became usable or unusable.
    Connection,
    Credentials,
    /// Only fields that no connection depends on changed.
    Details,
}

#[derive(Default)]
pub struct Diff {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub changed: Vec<(String, ContextChange)>,
    pub renamed: Vec<Rename>,
}

impl Diff {
    pub fn between(old: &Snapshot, new: &Snapshot) -> Self {
        let mut diff = Self::default();
        for (id, context) in &new.contexts {
            match old.contexts.get(id) {
                None => diff.added.push(id.clone()),
                Some(before) => diff.changed.extend(changed_aspect(before, context).map(|aspect| (id.clone(), aspect))),
            }
        }
        diff.removed.extend(old.contexts.keys().filter(|id| !new.contexts.contains_key(*id)).cloned());
        diff.renamed = diff.find_renames(old, new);
        diff
    }

    /// A context counts as renamed if it is the only one with its content to disappear, and exactly one context with
    /// the same content and access appears.
    fn find_renames<'a>(&self, old: &'a Snapshot, new: &'a Snapshot) -> Vec<Rename> {
        // If two files define the same name, a rename uncovers or shadows the other file's context. The id is then
        // neither added nor removed: only its source file changes.
        let source = |snapshot: &'a Snapshot, id: &str| snapshot.contexts.get(id).map(|context| &context.info.source);
        let with_new_source = || self.changed.iter().map(|(id, _)| id).filter(|id| source(old, id) != source(new, id));
        let appeared = group_by_content(new, self.added.iter().chain(with_new_source()));
        let disappeared = group_by_content(old, self.removed.iter().chain(with_new_source()));
        let mut renames = Vec::new();
        for (content, old_contexts) in disappeared {
            if let [from] = old_contexts.as_slice()
                && let Some([to]) = appeared.get(&content).map(Vec::as_slice)
                && from.access == to.access
            {
                renames.push(Rename { from: from.info.id.clone(), to: to.info.id.clone() });
            }
        }
        renames.sort_by(|a, b| a.from.cmp(&b.from));
        renames
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty()
    }
}

/// The fields of a context that a rename leaves unchanged.
#[derive(PartialEq, Eq, Hash)]
struct ContextContent<'a> {
    source: &'a str,
    cluster: &'a str,
    user: &'a str,
    namespace: &'a str,
}

fn group_by_content<'a, 'b>(
    snapshot: &'a Snapshot,
    ids: impl Iterator<Item = &'b String>,
) -> HashMap<ContextContent<'a>, Vec<&'a Context>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for context in ids.filter_map(|id| snapshot.contexts.get(id)) {
        let ContextInfo { source, cluster, user, namespace, .. } = &context.info;
        groups.entry(ContextContent { source, cluster, user, namespace }).or_default().push(context);
    }
    groups
}

fn changed_aspect(old: &Context, new: &Context) -> Option<ContextChange> {
    match (&old.access, &new.access) {
        (a, b) if a == b => (old.info != new.info).then_some(ContextChange::Details),
        (Ok(a), Ok(b)) if a.endpoint.server != b.endpoint.server || a.endpoint.ca != b.endpoint.ca => {
            Some(ContextChange::Server)
        }
        (Ok(a), Ok(b)) if a.endpoint == b.endpoint => Some(ContextChange::Credentials),
        (Ok(_), Ok(_)) => Some(ContextChange::Connection),
        _ if old.info.server != new.info.server => Some(ContextChange::Server),
        _ => Some(ContextChange::Connection),
    }
}

/// A context's old and new id.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Rename {
    /// The old id.
    pub from: String,
    /// The new id.
    pub to: String,
}

impl Rename {
    #[doc(hidden)]
    pub fn new(from: impl Into<String>, to: impl Into<String>) -> Self {
        Self { from: from.into(), to: to.into() }
    }
}
