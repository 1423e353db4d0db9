//! The objects and the hooks of one revision, with their addresses in the cluster.

use kubetend_common::Result;
use kubetend_kinds::untyped::{meta, set};
use serde_json::Value as Json;

use crate::{
    changes::{address::Address, client::ChangeClient},
    helm_record::{ReleaseRecord, parse_manifest},
};

#[derive(Clone)]
pub struct ManifestObject {
    pub address: Address,
    pub json: Json,
}

pub struct Hook {
    pub address: Address,
    /// Such as `pre-upgrade`.
    pub event: String,
    /// Whether Helm first deletes an existing object of the same name.
    pub replaces_existing: bool,
}

impl ManifestObject {
    async fn resolve(client: &ChangeClient, mut json: Json, release_namespace: &str) -> Result<Self> {
        let manifest = &json;
        let address = client
            .read(|session| async move { Address::of_manifest(&session, manifest, release_namespace).await })
            .await?;
        set(&mut json, &["metadata", "namespace"], address.namespace.clone().map(Json::from));
        Ok(Self { address, json })
    }
}

pub async fn objects(client: &ChangeClient, record: &ReleaseRecord, namespace: &str) -> Result<Vec<ManifestObject>> {
    let mut objects = Vec::new();
    for json in record.objects()? {
        objects.push(ManifestObject::resolve(client, json, namespace).await?);
    }
    Ok(objects)
}

/// Returns the hooks of an operation in the order in which they run. `operation` is `upgrade`, `rollback` or `delete`.
pub async fn hooks(
    client: &ChangeClient,
    record: &ReleaseRecord,
    namespace: &str,
    operation: &str,
) -> Result<Vec<Hook>> {
    let mut hooks = Vec::new();
    for event in [format!("pre-{operation}"), format!("post-{operation}")] {
        let mut stored: Vec<_> =
            record.hooks().iter().filter(|it| it.events.iter().flatten().any(|it| *it == event)).collect();
        stored.sort_by_key(|hook| hook.weight);
        for hook in stored {
            let policies = hook.delete_policies.as_deref().unwrap_or_default();
            let replaces_existing = policies.is_empty() || policies.iter().any(|it| it == "before-hook-creation");
            for mut json in parse_manifest(&hook.manifest)? {
                if meta(&json, "name").is_empty() {
                    let prefix = meta(&json, "generateName").into();
                    set(&mut json, &["metadata", "name"], Some(prefix));
                }
                let address = ManifestObject::resolve(client, json, namespace).await?.address;
                hooks.push(Hook { address, event: event.clone(), replaces_existing });
            }
        }
    }
    Ok(hooks)
}
