//! The fields of an entry that name local files.

use std::path::PathBuf;

use serde_json::Value as Json;

use super::{Section, workspace::File};
use crate::kubeconfig::document::Document;

/// A field that names a local file.
pub struct FileField {
    /// A JSON pointer to the map that holds it.
    pub owner: &'static str,
    pub key: &'static str,
    pub path: PathBuf,
}

pub fn file_fields(document: &Document, section: Section, name: &str) -> Vec<FileField> {
    let fields = match (section, document.clusters.get(name), document.users.get(name)) {
        (Section::Cluster, Some(Ok(cluster)), _) => {
            vec![("/cluster", "certificate-authority", cluster.ca.file.clone())]
        }
        (Section::User, _, Some(Ok(user))) => {
            let command = user
                .exec
                .as_ref()
                .map(|exec| &exec.command)
                .filter(|command| command.contains(std::path::is_separator));
            let issuer_ca =
                user.provider.as_ref().and_then(|provider| provider.config.get("idp-certificate-authority"));
            vec![
                ("/user", "client-certificate", user.certificate.file.clone()),
                ("/user", "client-key", user.key.file.clone()),
                ("/user", "tokenFile", user.token_file.clone()),
                ("/user/exec", "command", command.map(PathBuf::from)),
                (
                    "/user/auth-provider/config",
                    "idp-certificate-authority",
                    issuer_ca.filter(|path| !path.is_empty()).map(PathBuf::from),
                ),
            ]
        }
        _ => Vec::new(),
    };
    fields.into_iter().filter_map(|(owner, key, path)| Some(FileField { owner, key, path: path? })).collect()
}

/// An entry with its paths absolute, so that it means the same in any file.
pub fn portable(file: &File, section: Section, entry: &Json) -> Json {
    let mut entry = entry.clone();
    let name = entry["name"].as_str().unwrap_or_default().to_owned();
    for field in file_fields(&file.document, section, &name) {
        if let Some(owner) = entry.pointer_mut(field.owner).and_then(Json::as_object_mut) {
            owner.insert(field.key.into(), field.path.to_string_lossy().into());
        }
    }
    entry
}
