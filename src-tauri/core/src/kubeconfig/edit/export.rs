//! Writes one context as a kubeconfig that needs no other file.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use super::{Section, paths::file_fields, workspace::Workspace};
use crate::{
    disk::write_private,
    kubeconfig::files,
    model::{Error, Result},
    yaml,
};

/// Never replaces an existing file.
pub fn export(group: &[PathBuf], name: &str, target: &Path) -> Result<()> {
    let workspace = Workspace::read(group)?;
    let (_, context) = workspace.require(Section::Context, name)?;
    let mut config = json!({ "apiVersion": "v1", "kind": "Config", "current-context": name, "contexts": [context] });
    for section in [Section::Cluster, Section::User] {
        let name = context["context"][section.key()].as_str().unwrap_or_default();
        if section == Section::User && name.is_empty() {
            continue;
        }
        let (index, entry) = workspace.require(section, name)?;
        let mut entry = entry.clone();
        for field in file_fields(&workspace.file(index).document, section, name) {
            let Some(owner) = entry.pointer_mut(field.owner).and_then(Json::as_object_mut) else { continue };
            if field.key == "command" {
                owner.insert(field.key.into(), field.path.to_string_lossy().into());
                continue;
            }
            let bytes = files::read(&field.path).map_err(|error| Error::io("read", &field.path, &error))?;
            owner.remove(field.key);
            match field.key {
                "tokenFile" => owner.insert("token".into(), String::from_utf8_lossy(&bytes).trim().into()),
                key => owner.insert(format!("{key}-data"), BASE64_STANDARD.encode(bytes).into()),
            };
        }
        config[section.list()] = json!([entry]);
    }
    write_private(target, yaml::block(&config, yaml::Style::Cautious).as_bytes()).map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => {
            Error::conflict(format!("{} exists already; choose another name", target.display()))
        }
        _ => Error::io("write", target, &error),
    })
}
