//! Finds the fields of a kubeconfig entry that refer to local files.

use std::path::PathBuf;

use serde_json::Value as Json;

use super::{Section, workspace::ConfigFile};
use crate::document::{Document, UserEntry};

/// A field that names a local file.
pub struct FileField {
    /// A JSON pointer from the entry to the map that holds the field.
    pub parent: &'static str,
    pub key: &'static str,
    pub path: PathBuf,
}

impl FileField {
    fn if_set(parent: &'static str, key: &'static str, path: Option<PathBuf>) -> Option<Self> {
        Some(Self { parent, key, path: path? })
    }
}

pub fn file_fields(document: &Document, section: Section, name: &str) -> Vec<FileField> {
    if section == Section::Cluster
        && let Some(Ok(cluster)) = document.clusters.get(name)
    {
        return FileField::if_set("/cluster", "certificate-authority", cluster.ca.file.clone()).into_iter().collect();
    }
    if section == Section::User
        && let Some(Ok(user)) = document.users.get(name)
    {
        return user_file_fields(user);
    }
    Vec::new()
}

fn user_file_fields(user: &UserEntry) -> Vec<FileField> {
    let command = user.exec.as_ref().map(|exec| &exec.command);
    let command_path = command.filter(|command| command.contains(std::path::is_separator)).map(PathBuf::from);
    let issuer_ca = user.provider.as_ref().and_then(|provider| provider.config.get("idp-certificate-authority"));
    let issuer_ca_path = issuer_ca.filter(|path| !path.is_empty()).map(PathBuf::from);
    let fields = [
        FileField::if_set("/user", "client-certificate", user.certificate.file.clone()),
        FileField::if_set("/user", "client-key", user.key.file.clone()),
        FileField::if_set("/user", "tokenFile", user.token_file.clone()),
        FileField::if_set("/user/exec", "command", command_path),
        FileField::if_set("/user/auth-provider/config", "idp-certificate-authority", issuer_ca_path),
    ];
    fields.into_iter().flatten().collect()
}

/// A copy of the entry with absolute paths, so that it means the same in any kubeconfig file.
pub fn with_absolute_paths(file: &ConfigFile, section: Section, entry: &Json) -> Json {
    let mut entry = entry.clone();
    let name = entry["name"].as_str().unwrap_or_default().to_owned();
    for field in file_fields(&file.document, section, &name) {
        if let Some(parent) = entry.pointer_mut(field.parent).and_then(Json::as_object_mut) {
            parent.insert(field.key.into(), field.path.to_string_lossy().into());
        }
    }
    entry
}
