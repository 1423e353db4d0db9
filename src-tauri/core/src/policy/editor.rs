//! Changes one context's mark, alias, lock and production setting.

use kubetend_common::{Error, Result};
use kubetend_kubeconfig::{Colour, ContextInfo, Mark, Production, Snapshot};

use super::{
    clusters::{self, Fingerprint},
    resolved::Resolved,
};
use crate::settings::{ProductionScope, Settings};

/// One context's settings, while they are being changed.
pub struct SettingsEditor<'a> {
    pub(super) settings: &'a mut Settings,
    pub(super) snapshot: &'a Snapshot,
    pub(super) info: &'a ContextInfo,
    pub(super) cluster: Fingerprint,
}

impl SettingsEditor<'_> {
    /// Turning a context red makes it production, so that red never shows one that is not guarded.
    /// Returns whether it has done so.
    pub fn set_mark(&mut self, mark: Mark) -> bool {
        let earlier = self.settings.marks.insert(self.info.id.clone(), mark).unwrap_or_default();
        let turns_red = mark.colour == Some(Colour::Red) && earlier.colour != mark.colour;
        let coverage = self.coverage();
        if !turns_red || coverage.covers(Some(self.info.default_namespace())) {
            return false;
        }
        self.cluster.record_in(&mut self.settings.clusters).production = Some(coverage);
        self.settings.add_production(self.info, &self.cluster);
        true
    }

    pub fn set_alias(&mut self, alias: Option<String>) -> Result<()> {
        let id = &self.info.id;
        let Some(alias) = alias else {
            self.settings.aliases.remove(id);
            return Ok(());
        };
        let aliases = Resolved::new(self.settings.clone(), self.snapshot).aliases;
        self.snapshot.check_alias_is_free(id, &alias, &aliases)?;
        self.settings.aliases.insert(id.clone(), alias);
        Ok(())
    }

    pub(super) fn set_locked(&mut self, locked: bool) {
        clusters::set_locked(&mut self.settings.clusters, &self.cluster, locked);
    }

    pub(super) fn set_production(&mut self, production: Production) -> Result<()> {
        let mut namespaces = self.coverage().namespaces();
        let coverage = match production {
            Production::Cluster => ProductionScope::Cluster,
            Production::Namespace if self.info.namespace.is_empty() => {
                let message = format!("{} names no namespace; set one, or choose the whole cluster", self.info.name);
                return Err(Error::invalid(message));
            }
            Production::Namespace => {
                namespaces.insert(self.info.namespace.clone());
                ProductionScope::Namespaces(namespaces)
            }
            Production::Off => {
                namespaces.remove(self.info.default_namespace());
                ProductionScope::from_namespaces(namespaces)
            }
        };
        clusters::set_production(&mut self.settings.clusters, &self.cluster, coverage);
        self.update_colours();
        Ok(())
    }

    fn coverage(&self) -> ProductionScope {
        clusters::protection(&self.settings.clusters, &self.cluster).production
    }

    /// This context gets red if it is production and has no colour. Those that are not production lose it.
    fn update_colours(&mut self) {
        let resolved = Resolved::new(self.settings.clone(), self.snapshot);
        for (id, context) in &self.snapshot.contexts {
            let is_production = resolved.protection(id).production.covers(Some(context.info.default_namespace()));
            let Some(mark) = self.settings.marks.get_mut(id) else { continue };
            if resolved.marks.get(id) != Some(mark) {
                continue;
            }
            match mark.colour {
                Some(Colour::Red) if !is_production => mark.colour = None,
                None if is_production && *id == self.info.id => mark.colour = Some(Colour::Red),
                _ => {}
            }
        }
    }
}
