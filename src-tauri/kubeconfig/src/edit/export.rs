//! Exports one context as a self-contained kubeconfig, with its certificates, keys and tokens inlined.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_common::{Error, Result, disk::write_private};
use serde_json::{Value as Json, json};

use super::{Section, paths::file_fields, workspace::Workspace};
use crate::{files, yaml};

/// Writes the context `name` of the merged files `group` to `target`. Fails if `target` already exists.
pub fn export(group: &[PathBuf], name: &str, target: &Path) -> Result<()> {
    let workspace = Workspace::read(group)?;
    let context = workspace.require(Section::Context, name)?.entry;
    let mut config = json!({ "apiVersion": "v1", "kind": "Config", "current-context": name, "contexts": [context] });
    for section in [Section::Cluster, Section::User] {
        let name = context["context"][section.key()].as_str().unwrap_or_default();
        if section == Section::User && name.is_empty() {
            continue;
        }
        config[section.list()] = json!([entry_with_files_inlined(&workspace, section, name)?]);
    }
    let text = yaml::block(&config, yaml::Style::Cautious);
    write_private(target, text.as_bytes()).map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => {
            Error::conflict(format!("{} exists already; choose another name", target.display()))
        }
        _ => Error::io("write", target, &error),
    })
}

/// A copy of the entry that holds the content of the files it refers to. An exec plugin's path is only made absolute.
fn entry_with_files_inlined(workspace: &Workspace, section: Section, name: &str) -> Result<Json> {
    let found = workspace.require(section, name)?;
    let mut entry = found.entry.clone();
    for field in file_fields(&workspace.file(found.file_index).document, section, name) {
        let Some(parent) = entry.pointer_mut(field.parent).and_then(Json::as_object_mut) else { continue };
        if field.key == "command" {
            parent.insert(field.key.into(), field.path.to_string_lossy().into());
            continue;
        }
        let bytes = files::read(&field.path).map_err(|error| Error::io("read", &field.path, &error))?;
        parent.remove(field.key);
        match field.key {
            "tokenFile" => parent.insert("token".into(), String::from_utf8_lossy(&bytes).trim().into()),
            key => parent.insert(format!("{key}-data"), BASE64_STANDARD.encode(bytes).into()),
        };
    }
    Ok(entry)
}
