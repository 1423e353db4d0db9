//! What a user notes on contexts: marks and aliases. They are settings, and never touch a kubeconfig.

use std::collections::BTreeMap;

use super::Kubetend;
use crate::{
    kubeconfig::{Mark, Snapshot, clean_alias},
    model::{Event, Rename, Result},
    settings::Settings,
};

impl Kubetend {
    /// Sets a context's favourite flag and colour. They follow a rename.
    pub async fn set_mark(&self, context: &str, mark: Mark) -> Result<()> {
        self.registry.context(context)?;
        let id = context.to_owned();
        self.save(move |settings| {
            settings.marks.insert(id, mark);
            Ok(())
        })
        .await?;
        self.registry.event_log.emit(Event::ConfigChanged);
        Ok(())
    }

    /// Sets what a context is called on screen. It follows a rename. `None` or a blank text clears it.
    ///
    /// Fails with [`Conflict`](crate::ErrorCode::Conflict) if another context goes by that, in any case.
    pub async fn set_alias(&self, context: &str, alias: Option<&str>) -> Result<()> {
        self.registry.context(context)?;
        let (id, alias) = (context.to_owned(), clean_alias(alias.unwrap_or_default())?);
        let snapshot = self.registry.snapshot();
        self.save(move |settings| {
            if let Some(alias) = alias {
                snapshot.check_alias_is_free(&id, &alias, &settings.aliases)?;
                settings.aliases.insert(id, alias);
            } else {
                settings.aliases.remove(&id);
            }
            Ok(())
        })
        .await?;
        self.registry.event_log.emit(Event::ConfigChanged);
        Ok(())
    }
}

impl Settings {
    pub fn is_touched_by(&self, Rename { from, to }: &Rename, old: &Snapshot) -> bool {
        let has_notes_on =
            |id| self.marks.contains_key(id) || self.aliases.contains_key(id) || self.locks.contains_key(id);
        has_notes_on(from) || has_notes_on(to) || suggested(old, from).is_some()
    }

    /// `earlier` and `old` are the settings and the contexts from before the renames.
    pub fn follow_renames(&mut self, renames: &[Rename], earlier: &Self, old: &Snapshot) {
        // What was production by its name stays so under any other.
        for Rename { from, .. } in renames.iter().filter(|rename| !earlier.marks.contains_key(&rename.from)) {
            if let Some(mark) = suggested(old, from) {
                self.marks.entry(from.clone()).or_insert(mark);
            }
        }
        follow(&mut self.marks, &earlier.marks, renames, old);
        follow(&mut self.aliases, &earlier.aliases, renames, old);
        follow(&mut self.locks, &earlier.locks, renames, old);
    }
}

fn suggested(snapshot: &Snapshot, id: &str) -> Option<Mark> {
    Some(snapshot.contexts.get(id)?.info.mark).filter(|mark| mark.colour.is_some())
}

fn follow<T>(notes: &mut BTreeMap<String, T>, earlier: &BTreeMap<String, T>, renames: &[Rename], old: &Snapshot) {
    let moving: Vec<_> = renames.iter().map(|rename| (rename, notes.remove(&rename.from))).collect();
    for (Rename { from, to }, note) in moving {
        if let Some(note) = note {
            notes.insert(to.clone(), note);
        } else if old.contexts.contains_key(to) && !earlier.contains_key(from) {
            // The name is taken over from another context, whose note does not come along.
            // Had `from` one earlier, then what is here is that one, moved by another instance.
            notes.remove(to);
        }
    }
}
