//! The commands that edit kubeconfig files.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::Kubetend;
use crate::{
    kubeconfig::{
        absolute,
        edit::{self, Action, Choice, EditRecord, Import, ImportPreview, ImportSource},
    },
    model::{Error, Result, check_segment},
    util::{blocking, count},
};

/// A change to kubeconfig files. Contexts are given by id.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "action", rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Edit {
    /// Gives a context another name, less any space around it. `current-context` follows.
    Rename { context: String, name: String },
    /// Deletes contexts, and with `prune` the clusters and users that nothing else uses.
    Delete { contexts: Vec<String>, prune: bool },
    /// Sets a context's default namespace. `""` clears it.
    SetNamespace { context: String, namespace: String },
    /// Sets `current-context`.
    MakeCurrent { context: String },
    /// Imports what was previewed, with a choice for each name clash.
    Import { source: ImportSource, digest: String, choices: Vec<Choice> },
}

/// What deleting some contexts would do.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct DeletePreview {
    /// How many watchers would stop.
    pub watchers: usize,
    /// The clusters that nothing else uses.
    pub clusters: Vec<String>,
    /// The users that nothing else uses.
    pub users: Vec<String>,
}

/// Files that are merged with each other.
type Group = Vec<PathBuf>;

impl Kubetend {
    /// Makes an edit, whole or not at all, and returns once the registry has acted on it.
    pub async fn edit(&self, edit: Edit) -> Result<EditRecord> {
        let (listed, summary) = (self.reloader.listed(), self.summary(&edit));
        let one = |id: &str, action: &dyn Fn(String) -> Action| {
            self.locate(id).map(|(group, name)| vec![(group, action(name))])
        };
        let actions = match edit {
            Edit::Rename { context, name } => {
                one(&context, &|from| Action::Rename { from, to: name.trim().to_owned() })?
            }
            Edit::Delete { contexts, prune } => self
                .locate_all(&contexts)?
                .into_iter()
                .map(|(group, names)| (group, Action::Delete { names, prune }))
                .collect(),
            Edit::SetNamespace { context, namespace } => {
                if !namespace.is_empty() {
                    check_segment("namespace", &namespace)?;
                }
                one(&context, &|context| Action::SetNamespace { context, namespace: namespace.clone() })?
            }
            Edit::MakeCurrent { context } if self.locate(&context)?.0 != listed => {
                return Err(Error::invalid("kubectl does not read this context's file; import it first"));
            }
            Edit::MakeCurrent { context } => one(&context, &Action::MakeCurrent)?,
            Edit::Import { source, digest, choices } => {
                vec![(listed, Action::Import(Import { source, digest, choices }))]
            }
        };
        let backups = self.backups.clone();
        let record = blocking(move || edit::apply(&actions, summary, &backups)).await?;
        self.edited(format!("edit: {}", record.summary)).await;
        Ok(record)
    }

    /// Puts back what an edit changed. Refuses if a file has changed since.
    pub async fn undo_edit(&self, id: &str) -> Result<EditRecord> {
        let (id, backups) = (id.to_owned(), self.backups.clone());
        let record = blocking(move || edit::undo(&id, &backups)).await?;
        self.edited(format!("undone: {}", record.summary)).await;
        Ok(record)
    }

    /// The edits that have a backup, newest first.
    pub async fn list_edits(&self) -> Result<Vec<EditRecord>> {
        let backups = self.backups.clone();
        blocking(move || Ok(backups.list())).await
    }

    /// What [`Edit::Delete`] would do.
    pub async fn preview_delete(&self, contexts: &[String]) -> Result<DeletePreview> {
        let groups = self.locate_all(contexts)?;
        let watchers =
            self.list_watchers().iter().filter(|watcher| contexts.contains(&watcher.request.context)).count();
        blocking(move || {
            let mut preview = DeletePreview { watchers, ..DeletePreview::default() };
            for (group, names) in groups {
                let [clusters, users] = edit::orphans(&group, &names)?;
                preview.clusters.extend(clusters);
                preview.users.extend(users);
            }
            Ok(preview)
        })
        .await
    }

    /// What [`Edit::Import`] would do. Runs nothing, and reads no file that the import points to.
    pub async fn preview_import(&self, source: ImportSource) -> Result<ImportPreview> {
        let files = self.reloader.listed();
        blocking(move || source.preview(&files)).await
    }

    /// Writes a context, credentials included, to a new private file that needs no other.
    pub async fn export_context(&self, context: &str, path: impl AsRef<Path>) -> Result<()> {
        let ((group, name), path) = (self.locate(context)?, absolute(path.as_ref()));
        blocking(move || edit::export(&group, &name, &path)).await
    }

    /// What to call an edit, once it is known how many contexts it has changed.
    fn summary(&self, edit: &Edit) -> impl FnOnce(usize) -> String + use<> {
        let label = |id: &String| {
            let context = self.list_contexts().contexts.into_iter().find(|context| context.id == *id);
            context.map_or_else(|| id.clone(), |context| context.label)
        };
        let (start, is_counted) = match edit {
            Edit::Rename { context, name } => (format!("Renamed {} to {}", label(context), name.trim()), false),
            Edit::Delete { contexts, .. } => match &contexts[..] {
                [only] => (format!("Deleted {}", label(only)), false),
                _ => ("Deleted".into(), true),
            },
            Edit::SetNamespace { context, namespace } => match namespace.as_str() {
                "" => (format!("Cleared the namespace of {}", label(context)), false),
                _ => (format!("Set the namespace of {} to {namespace}", label(context)), false),
            },
            Edit::MakeCurrent { context } => (format!("Made {} the current context", label(context)), false),
            Edit::Import { .. } => ("Imported".into(), true),
        };
        move |contexts| if is_counted { format!("{start} {}", count(contexts, "context")) } else { start }
    }

    pub(super) async fn edited(&self, line: String) {
        self.registry.event_log.record(None, line);
        self.reloader.reload().await;
    }

    /// A context's group, and its name there.
    fn locate(&self, id: &str) -> Result<(Group, String)> {
        let snapshot = self.registry.snapshot();
        let info = &snapshot.contexts.get(id).ok_or_else(|| Error::unknown_context(id))?.info;
        Ok((
            if info.standalone { vec![PathBuf::from(&info.source)] } else { self.reloader.listed() },
            info.name.clone(),
        ))
    }

    fn locate_all(&self, ids: &[String]) -> Result<Vec<(Group, Vec<String>)>> {
        let mut groups = BTreeMap::<Group, BTreeSet<String>>::new();
        for id in ids {
            let (group, name) = self.locate(id)?;
            groups.entry(group).or_default().insert(name);
        }
        if groups.is_empty() {
            return Err(Error::invalid("no context is given"));
        }
        Ok(groups.into_iter().map(|(group, names)| (group, names.into_iter().collect())).collect())
    }
}
