//! Reads and rewrites the Secrets or ConfigMaps in which Helm stores the revisions of a release.

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_client::{Kind, escape};
use kubetend_common::{Error, ErrorCode, Result, task::blocking};
use kubetend_kinds::{
    resources::{CONFIG_MAPS, SECRETS},
    untyped::{list, meta, set, text},
};
use serde_json::{Value as Json, json};

use crate::{
    changes::{
        address::Address,
        client::{ChangeClient, Request},
    },
    helm_record::{RawRecord, stored_bytes},
};

pub struct History {
    pub namespace: String,
    pub name: String,
    /// Secret, or ConfigMap if `HELM_DRIVER` said so.
    pub storage_kind: Kind,
    pub newest: RevisionLabels,
    /// Oldest first.
    pub earlier: Vec<RevisionLabels>,
}

#[derive(Clone, PartialEq)]
pub struct RevisionLabels {
    pub number: u64,
    pub status: String,
    object_name: String,
    resource_version: String,
}

pub struct StoredRevision {
    pub address: Address,
    pub storage_object: Json,
    pub record: RawRecord,
}

impl RevisionLabels {
    pub fn of(storage_object: &Json) -> Self {
        let label = |key: &str| text(&storage_object["metadata"]["labels"][key]);
        Self {
            number: label("version").parse().unwrap_or_default(),
            status: label("status").into(),
            object_name: meta(storage_object, "name").into(),
            resource_version: meta(storage_object, "resourceVersion").into(),
        }
    }

    /// Returns whether Helm has begun to install, upgrade or roll back, and has stored no result.
    pub fn is_pending(&self) -> bool {
        self.status.starts_with("pending")
    }
}

impl History {
    pub async fn read(client: &ChangeClient, namespace: &str, name: &str) -> Result<Self> {
        let selector = escape(&format!("owner=helm,name={name}")).to_string();
        let mut refusal = None;
        for storage_kind in [Kind::new(SECRETS, "v1", "Secret"), Kind::new(CONFIG_MAPS, "v1", "ConfigMap")] {
            let path = &format!("{}?labelSelector={selector}", storage_kind.list_path(Some(namespace)));
            let answer = match client.read(|session| async move { session.list_metadata(path).await }).await {
                Err(error) if error.code == ErrorCode::Forbidden => {
                    refusal = refusal.or(Some(error));
                    continue;
                }
                answer => answer?,
            };
            let mut earlier: Vec<_> = list(&answer["items"]).iter().map(RevisionLabels::of).collect();
            earlier.sort_by_key(|revision| revision.number);
            if let Some(newest) = earlier.pop() {
                return Ok(Self { namespace: namespace.into(), name: name.into(), storage_kind, newest, earlier });
            }
        }
        let message = format!("the namespace {namespace} has no Helm release {name}");
        Err(refusal.unwrap_or_else(|| Error::new(ErrorCode::NotFound, message)))
    }

    pub fn revisions(&self) -> impl DoubleEndedIterator<Item = &RevisionLabels> {
        self.earlier.iter().chain([&self.newest])
    }

    /// Returns the revision that an upgrade compares with: the deployed one, or else the newest.
    pub fn current(&self) -> &RevisionLabels {
        self.revisions().rfind(|revision| revision.status == "deployed").unwrap_or(&self.newest)
    }

    pub fn next_number(&self) -> u64 {
        self.newest.number.saturating_add(1)
    }

    /// The name of each revision's storage object is this and its number.
    pub fn storage_prefix(&self) -> String {
        format!("sh.helm.release.v1.{}.v", self.name)
    }

    /// Returns the value of `HELM_DRIVER` with which Helm finds the release.
    pub fn driver(&self) -> String {
        self.storage_kind.kind.to_lowercase()
    }

    pub async fn load(&self, client: &ChangeClient, revision: &RevisionLabels) -> Result<StoredRevision> {
        let address = Address::new(self.storage_kind.clone(), &self.namespace, &revision.object_name)?;
        let storage_object = address.require(client.find(&address).await?, None)?;
        blocking(move || {
            let record = RawRecord::decode(&stored_bytes(&storage_object), &address.title())?;
            Ok(StoredRevision { address, storage_object, record })
        })
        .await
    }
}

impl StoredRevision {
    /// Builds the request that sets the revision's status, and its description if one is given.
    pub fn set_status_request(&self, status: &str, description: Option<&str>) -> Result<Request> {
        let mut info = self.record.get("info");
        set(&mut info, &["status"], Some(status.into()));
        if let Some(description) = description {
            set(&mut info, &["description"], Some(description.into()));
        }
        let operations = vec![
            json!({ "op": "add", "path": "/metadata/labels/status", "value": status }),
            json!({ "op": "add", "path": "/data/release", "value": self.encode_with(&[("info", info)])? }),
        ];
        Ok(Request::pinned_patch(&self.address, &self.storage_object, operations))
    }

    /// Returns the value for `data.release`, with new values for some fields of the record.
    pub fn encode_with(&self, fields: &[(&str, Json)]) -> Result<String> {
        let encoded = self.record.encode_with(fields)?;
        Ok(if self.address.is(&[SECRETS]) { BASE64_STANDARD.encode(encoded) } else { encoded })
    }
}
