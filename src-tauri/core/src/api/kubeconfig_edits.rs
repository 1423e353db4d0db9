//! The commands that edit kubeconfig files.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use kubetend_common::{Error, Result, check_path_segment, task::blocking, text::count};
use kubetend_kubeconfig::{
    absolute,
    edit::{self, Action, Choice, EditRecord, Import, ImportPreview, ImportSource},
};
use serde::{Deserialize, Serialize};

use super::Kubetend;

/// A change to the kubeconfig files. It refers to contexts by id.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "action", rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Edit {
    /// Renames a context, and updates `current-context` if that refers to it. Whitespace around `name` is trimmed.
    Rename { context: String, name: String },
    /// Deletes contexts. With `prune`, it also deletes the clusters and users that no other context uses.
    Delete { contexts: Vec<String>, prune: bool },
    /// Sets a context's default namespace. `""` clears it.
    SetNamespace { context: String, namespace: String },
    /// Sets `current-context`.
    MakeCurrent { context: String },
    /// Imports a previewed kubeconfig. `digest` comes from the preview, and `choices` resolves each name clash.
    Import { source: ImportSource, digest: String, choices: Vec<Choice> },
}

/// What deleting some contexts would do.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct DeletePreview {
    /// How many watchers would stop.
    pub watchers: usize,
    /// The clusters that no other context uses.
    pub clusters: Vec<String>,
    /// The users that no other context uses.
    pub users: Vec<String>,
}

/// Kubeconfig files that are merged with each other: either all the files that kubectl reads, or one standalone file.
type FileGroup = Vec<PathBuf>;

/// Where a context is defined.
struct ContextLocation {
    files: FileGroup,
    /// The context's name in those files, which may differ from its id.
    name: String,
}

impl Kubetend {
    /// Applies an edit to the kubeconfig files, either completely or not at all.
    ///
    /// It returns once the registry has applied the new content. Pass the returned record's id to
    /// [`undo_edit`](Self::undo_edit) to revert the edit.
    pub async fn edit(&self, edit: Edit) -> Result<EditRecord> {
        let kubectl_files = self.reload_handle.kubectl_files();
        let summary = self.summarize_edit(&edit);
        let actions = self.plan_edit(edit, kubectl_files)?;
        let backups = self.kubeconfig_backups.clone();
        let record = blocking(move || edit::apply(&actions, |changed| summary.into_text(changed), &backups)).await?;
        self.record_and_reload(format!("edit: {}", record.summary)).await;
        Ok(record)
    }

    /// Reverts the edit with this id. It fails if one of the edited files has changed since.
    pub async fn undo_edit(&self, id: &str) -> Result<EditRecord> {
        let id = id.to_owned();
        let backups = self.kubeconfig_backups.clone();
        let record = blocking(move || edit::undo(&id, &backups)).await?;
        self.record_and_reload(format!("undone: {}", record.summary)).await;
        Ok(record)
    }

    /// Lists the kubeconfig edits that still have a backup, newest first.
    pub async fn list_edits(&self) -> Result<Vec<EditRecord>> {
        let backups = self.kubeconfig_backups.clone();
        blocking(move || Ok(backups.list())).await
    }

    /// Reports what [`Edit::Delete`] would do to these contexts, without changing anything.
    pub async fn preview_delete(&self, contexts: &[String]) -> Result<DeletePreview> {
        let names_by_files = self.group_contexts_by_files(contexts)?;
        let watchers =
            self.list_watchers().iter().filter(|watcher| contexts.contains(&watcher.request.context)).count();
        blocking(move || {
            let mut preview = DeletePreview { watchers, ..DeletePreview::default() };
            for (files, names) in names_by_files {
                let [clusters, users] = edit::orphans(&files, &names)?;
                preview.clusters.extend(clusters);
                preview.users.extend(users);
            }
            Ok(preview)
        })
        .await
    }

    /// Reports what [`Edit::Import`] would do, without changing anything.
    ///
    /// It does not run any program or read any file that the imported kubeconfig refers to.
    pub async fn preview_import(&self, source: ImportSource) -> Result<ImportPreview> {
        let files = self.reload_handle.kubectl_files();
        blocking(move || source.preview(&files)).await
    }

    /// Writes a context to a new, self-contained kubeconfig at `path`.
    ///
    /// The file includes the context's credentials, and is private to the user.
    pub async fn export_context(&self, context: &str, path: impl AsRef<Path>) -> Result<()> {
        let ContextLocation { files, name } = self.locate_context(context)?;
        let path = absolute(path.as_ref());
        blocking(move || edit::export(&files, &name, &path)).await
    }

    /// Translates an edit, which refers to contexts by id, into one action for each group of files that it touches.
    fn plan_edit(&self, edit: Edit, kubectl_files: FileGroup) -> Result<Vec<(FileGroup, Action)>> {
        match edit {
            Edit::Rename { context, name: new_name } => {
                let ContextLocation { files, name } = self.locate_context(&context)?;
                Ok(vec![(files, Action::Rename { from: name, to: new_name.trim().to_owned() })])
            }
            Edit::Delete { contexts, prune } => {
                let names_by_files = self.group_contexts_by_files(&contexts)?;
                Ok(names_by_files.into_iter().map(|(files, names)| (files, Action::Delete { names, prune })).collect())
            }
            Edit::SetNamespace { context, namespace } => {
                if !namespace.is_empty() {
                    check_path_segment("namespace", &namespace)?;
                }
                let ContextLocation { files, name } = self.locate_context(&context)?;
                Ok(vec![(files, Action::SetNamespace { context: name, namespace })])
            }
            Edit::MakeCurrent { context } => {
                let ContextLocation { files, name } = self.locate_context(&context)?;
                if files != kubectl_files {
                    return Err(Error::invalid("kubectl does not read this context's file; import it first"));
                }
                Ok(vec![(files, Action::MakeCurrent(name))])
            }
            Edit::Import { source, digest, choices } => {
                Ok(vec![(kubectl_files, Action::Import(Import { source, digest, choices }))])
            }
        }
    }

    fn summarize_edit(&self, edit: &Edit) -> EditSummary {
        let label = |id: &String| {
            let context = self.list_contexts().contexts.into_iter().find(|context| context.id == *id);
            context.map_or_else(|| id.clone(), |context| context.label)
        };
        match edit {
            Edit::Rename { context, name } => {
                EditSummary::Text(format!("Renamed {} to {}", label(context), name.trim()))
            }
            Edit::Delete { contexts, .. } => match &contexts[..] {
                [only] => EditSummary::Text(format!("Deleted {}", label(only))),
                _ => EditSummary::Counted { verb: "Deleted" },
            },
            Edit::SetNamespace { context, namespace } => match namespace.as_str() {
                "" => EditSummary::Text(format!("Cleared the namespace of {}", label(context))),
                _ => EditSummary::Text(format!("Set the namespace of {} to {namespace}", label(context))),
            },
            Edit::MakeCurrent { context } => EditSummary::Text(format!("Made {} the current context", label(context))),
            Edit::Import { .. } => EditSummary::Counted { verb: "Imported" },
        }
    }

    fn locate_context(&self, id: &str) -> Result<ContextLocation> {
        let snapshot = self.registry.snapshot();
        let info = &snapshot.contexts.get(id).ok_or_else(|| Error::unknown_context(id))?.info;
        let files =
            if info.standalone { vec![PathBuf::from(&info.source)] } else { self.reload_handle.kubectl_files() };
        Ok(ContextLocation { files, name: info.name.clone() })
    }

    /// Returns each group of files that defines some of these contexts, with the contexts' names in it.
    fn group_contexts_by_files(&self, ids: &[String]) -> Result<Vec<(FileGroup, Vec<String>)>> {
        let mut names_by_files = BTreeMap::<FileGroup, BTreeSet<String>>::new();
        for id in ids {
            let ContextLocation { files, name } = self.locate_context(id)?;
            names_by_files.entry(files).or_default().insert(name);
        }
        if names_by_files.is_empty() {
            return Err(Error::invalid("no context is given"));
        }
        Ok(names_by_files.into_iter().map(|(files, names)| (files, names.into_iter().collect())).collect())
    }
}

/// The one-line description of an edit, as far as it is known before the edit is applied.
enum EditSummary {
    Text(String),
    /// The verb is followed by the number of contexts that the edit has changed, as in "Imported 3 contexts".
    Counted {
        verb: &'static str,
    },
}

impl EditSummary {
    fn into_text(self, changed_contexts: usize) -> String {
        match self {
            Self::Text(text) => text,
            Self::Counted { verb } => format!("{verb} {}", count(changed_contexts, "context")),
        }
    }
}
