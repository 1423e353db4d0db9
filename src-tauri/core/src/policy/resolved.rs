//! The marks, aliases and locks that apply to the contexts of one kubeconfig snapshot.

use std::collections::{BTreeMap, HashMap};

use kubetend_kubeconfig::{Aliases, Colour, ContextList, Lock, Mark, Snapshot};

use super::clusters::{Index, Protection};
use crate::settings::Settings;

/// What applies to each context, by its id.
#[derive(Default, PartialEq)]
pub struct Resolved {
    pub(super) marks: BTreeMap<String, Mark>,
    pub aliases: Aliases,
    /// With the key of its cluster. Contexts that nothing protects are left out.
    protected: HashMap<String, (String, Protection)>,
}

impl Resolved {
    pub fn new(mut settings: Settings, snapshot: &Snapshot) -> Self {
        let mut resolved = Self::default();
        if !settings.has_context_settings(snapshot) {
            return resolved;
        }
        settings.reconcile(snapshot);
        let index = Index::new(&settings.clusters);
        for (id, context) in &snapshot.contexts {
            let cluster = settings.fingerprint(context);
            let protection = index.protection(&cluster);
            if protection.production.covers(Some(context.info.default_namespace())) {
                let mut red = Mark::default();
                red.colour = Some(Colour::Red);
                resolved.marks.insert(id.clone(), red);
            }
            if settings.is_bound(id, &cluster) {
                resolved.marks.extend(settings.marks.get(id).map(|mark| (id.clone(), *mark)));
                resolved.aliases.extend(settings.aliases.get(id).map(|alias| (id.clone(), alias.clone())));
            }
            if protection != Protection::default() {
                resolved.protected.insert(id.clone(), (cluster.key, protection));
            }
        }
        resolved
    }

    pub(super) fn protects_any(&self) -> bool {
        !self.protected.is_empty()
    }

    pub(super) fn protection(&self, context: &str) -> Protection {
        self.protected.get(context).map(|(_, protection)| protection.clone()).unwrap_or_default()
    }

    /// `None` if nothing protects it.
    pub(super) fn key(&self, context: &str) -> Option<&str> {
        self.protected.get(context).map(|(key, _)| key.as_str())
    }

    /// With the locks as they are at a start.
    pub fn list(&self, snapshot: &Snapshot, read_only: bool) -> ContextList {
        let mut list = snapshot.list(&self.marks, &self.aliases);
        for context in &mut list.contexts {
            let protection = self.protection(&context.id);
            context.production = protection.production.covers(Some(context.default_namespace()));
            context.production_namespaces = protection.production.namespaces().into_iter().collect();
            context.lock = if read_only {
                Some(Lock::ReadOnly)
            } else {
                protection.lock_in(Some(context.default_namespace()), false)
            };
        }
        list
    }
}
