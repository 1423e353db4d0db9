//! The user's own actions: commands that run in a local terminal, with a loan, for the object that is selected.
//!
//! They are YAML files in one folder, which is read afresh each time. `docs/terminal.md` has the format.

pub mod command;
mod file;
mod k9s;
mod key;
mod quoting;

use std::{
    fs,
    path::{Path, PathBuf},
};

use kubetend_common::{
    Error, ErrorCode, Result,
    disk::{create_private_dir, move_without_replacing, staging_dir_in},
};
use serde::{Deserialize, Serialize};

use crate::yaml_folder::{Listing, YamlFile};

const MAX_ACTIONS: usize = 1000;

/// One of the user's actions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a map with name and command")]
#[non_exhaustive]
pub struct UserAction {
    /// Its name in the menus. No two actions have the same.
    pub name: String,
    /// The kinds that it is for, by any name that kubectl takes. If there are none, it is for every kind.
    #[serde(default)]
    pub kinds: Vec<String>,
    /// Its shortcut, such as `Shift+b` or `Mod+l`.
    pub key: Option<String>,
    /// Whether the user is asked first.
    #[serde(default)]
    pub confirm: bool,
    /// Whether its terminal closes if the command succeeds.
    #[serde(default)]
    pub close_on_success: bool,
    /// The program and its arguments, in which variables such as `$NAME` are not yet replaced.
    #[serde(deserialize_with = "file::words")]
    pub command: Vec<String>,
    /// Whether the command uses `$CONTAINER`.
    #[serde(skip_deserializing)]
    pub needs_container: bool,
}

/// The user's actions, and the mistakes in their files.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct UserActions {
    /// The folder that holds the files.
    pub folder: String,
    /// In the order of the files' names.
    pub actions: Vec<UserAction>,
    /// Each is `file:line: cause`. An action that has a mistake is left out.
    pub errors: Vec<String>,
}

/// The result of importing k9s plugins.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ImportedActions {
    /// The new file. There is none if nothing was imported.
    pub path: Option<String>,
    /// The names of the new actions.
    pub imported: Vec<String>,
    /// Each plugin that was left out, with the reason.
    pub skipped: Vec<String>,
}

#[derive(Clone)]
pub struct ActionFolder(PathBuf);

impl ActionFolder {
    pub fn new(state_folder: &Path) -> Self {
        Self(kubetend_kubeconfig::absolute(&state_folder.join("actions")))
    }

    pub fn read(&self) -> UserActions {
        let listing = Listing::of(&self.0);
        let folder = self.0.display().to_string();
        let mut all = UserActions { folder, actions: Vec::new(), errors: listing.error.into_iter().collect() };
        for file in &listing.files {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            match file.read() {
                Ok(text) => file::add_actions(&mut all, &name, &text),
                Err(cause) => all.errors.push(format!("{name}: {cause}")),
            }
        }
        all
    }

    pub fn find(&self, name: &str) -> Result<UserAction> {
        let found = self.read().actions.into_iter().find(|action| action.name == name);
        found.ok_or_else(|| {
            Error::new(ErrorCode::NotFound, format!("there is no action \"{name}\" in {}", self.0.display()))
        })
    }

    /// Writes the plugins of a k9s file to a new file of actions. It changes no existing file.
    pub fn import_k9s(&self, path: &Path) -> Result<ImportedActions> {
        let source = YamlFile::at(kubetend_kubeconfig::absolute(path));
        let failed = |cause: String| Error::invalid(format!("{}: {cause}", source.path.display()));
        let text = source.read().map_err(failed)?;
        let k9s::Conversion { actions, skipped } = k9s::convert(&text, &self.read().actions).map_err(failed)?;
        let imported = actions.iter().map(|action| action.name.clone()).collect();
        if actions.is_empty() {
            return Ok(ImportedActions { path: None, imported, skipped });
        }
        let unwritable = |error| Error::io("write in", &self.0, &error);
        create_private_dir(&self.0).map_err(unwritable)?;
        let staging = staging_dir_in(&self.0)?;
        let staged = staging.path().join("new");
        fs::write(&staged, file::to_yaml(&actions)).map_err(unwritable)?;
        let path = move_without_replacing(&staged, &self.0, "k9s.yaml")?;
        Ok(ImportedActions { path: Some(path.display().to_string()), imported, skipped })
    }
}
