//! Records a change in a Helm release, as a new revision. The earlier revisions keep their manifests, so a rollback
//! to one of them still does what it did.

use std::ops::Range;

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_client::{Kind, Verb, escape};
use kubetend_common::{Error, ErrorCode, Result, task::blocking};
use kubetend_kinds::{
    resources::{CONFIG_MAPS, SECRETS},
    untyped::{list, meta, set, text},
};
use kubetend_kubeconfig::yaml::{self, Style};
use serde_json::{Value as Json, json};

use super::CommittedWrite;
use crate::{
    changes::{
        address::Address,
        client::{ChangeClient, Request},
        retries::ConflictRetries,
    },
    helm_record::RawRecord,
};

/// Helm puts this between the documents of a manifest.
const SEPARATOR: &str = "\n---\n";

/// The revision that an upgrade compares with: the deployed one, or else the newest.
struct CurrentRevision {
    release: String,
    /// Of the Secret or the ConfigMap that holds the revision.
    address: Address,
    storage_object: Json,
    record: RawRecord,
    next_number: u64,
    /// Whether Helm is installing, upgrading or rolling back the release now.
    is_release_pending: bool,
}

pub(super) async fn update_release(write: &CommittedWrite<'_>, namespace: &str, release: &str) -> Result<()> {
    let mut retries = ConflictRetries::default();
    loop {
        let current = CurrentRevision::read(write.client, namespace, release).await?;
        let mut manifest = text(&current.record.get("manifest")).to_owned();
        let Some((range, document)) = find_document(&manifest, write.address, namespace) else { return Ok(()) };
        let Some(updated) = write.updated_if_refused(&document).await? else { return Ok(()) };
        if current.is_release_pending {
            return Err(Error::conflict("another operation on the release is in progress"));
        }
        manifest.replace_range(range, &yaml::block(&updated, Style::Readable));

        let description = format!("Kubetend changed {}", write.address.title());
        let requests = move || Ok((current.create_next(manifest, &description)?, current.supersede()?));
        let (create_next, supersede) = blocking(requests).await?;
        match write.client.send(&create_next).await {
            Err(error) if error.has_status(409) => retries.count(write.address)?,
            Err(error) => return Err(error),
            Ok(_) => {
                // If this fails, two revisions are deployed, and Helm goes by the newer one.
                write.client.send(&supersede).await.ok();
                return Ok(());
            }
        }
    }
}

impl CurrentRevision {
    async fn read(client: &ChangeClient, namespace: &str, release: &str) -> Result<Self> {
        let not_found = || Error::new(ErrorCode::NotFound, format!("the namespace {namespace} has no such release"));
        let (kind, revisions) = list_revisions(client, namespace, release).await?.ok_or_else(not_found)?;
        let number = |revision: &Json| label(revision, "version").parse::<u64>().unwrap_or_default();
        let newest = revisions.iter().max_by_key(|it| number(it)).ok_or_else(not_found)?;
        let deployed = revisions.iter().filter(|it| label(it, "status") == "deployed").max_by_key(|it| number(it));

        let address = Address::new(kind, namespace, meta(deployed.unwrap_or(newest), "name"))?;
        let storage_object = client.find(&address).await?.ok_or_else(not_found)?;
        let stored = text(&storage_object["data"]["release"]);
        let encoded =
            if address.is(&[SECRETS]) { BASE64_STANDARD.decode(stored).unwrap_or_default() } else { stored.into() };
        let title = address.title();
        Ok(Self {
            release: release.into(),
            record: blocking(move || RawRecord::decode(&encoded, &title)).await?,
            address,
            storage_object,
            next_number: number(newest).saturating_add(1),
            is_release_pending: label(newest, "status").starts_with("pending"),
        })
    }

    /// The request that creates the next revision, which is this one with another manifest.
    fn create_next(&self, manifest: String, description: &str) -> Result<Request> {
        let mut info = self.record.get("info");
        set(&mut info, &["description"], Some(description.into()));
        set(&mut info, &["last_deployed"], Some(jiff::Timestamp::now().to_string().into()));
        let fields = [("version", self.next_number.into()), ("info", info), ("manifest", manifest.into())];

        let mut labels = self.storage_object["metadata"]["labels"].clone();
        set(&mut labels, &["version"], Some(self.next_number.to_string().into()));
        let name = format!("sh.helm.release.v1.{}.v{}", self.release, self.next_number);
        let mut storage_object = self.storage_object.clone();
        set(&mut storage_object, &["metadata"], Some(json!({ "name": name, "labels": labels })));
        set(&mut storage_object, &["data", "release"], Some(self.encode_with(&fields)?.into()));
        Ok(Request::new(Verb::Create, &self.address, storage_object))
    }

    fn supersede(&self) -> Result<Request> {
        let mut info = self.record.get("info");
        set(&mut info, &["status"], Some("superseded".into()));
        let operations = vec![
            json!({ "op": "add", "path": "/metadata/labels/status", "value": "superseded" }),
            json!({ "op": "add", "path": "/data/release", "value": self.encode_with(&[("info", info)])? }),
        ];
        Ok(Request::pinned_patch(&self.address, &self.storage_object, operations))
    }

    /// Returns the value for `data.release`.
    fn encode_with(&self, fields: &[(&str, Json)]) -> Result<String> {
        let encoded = self.record.encode_with(fields)?;
        Ok(if self.address.is(&[SECRETS]) { BASE64_STANDARD.encode(encoded) } else { encoded })
    }
}

fn label<'a>(object: &'a Json, key: &str) -> &'a str {
    text(&object["metadata"]["labels"][key])
}

/// Lists the metadata of a release's revisions. Helm keeps them in Secrets, or in ConfigMaps if `HELM_DRIVER` says so.
async fn list_revisions(client: &ChangeClient, namespace: &str, release: &str) -> Result<Option<(Kind, Vec<Json>)>> {
    let selector = escape(&format!("owner=helm,name={release}")).to_string();
    for kind in [Kind::new(SECRETS, "v1", "Secret"), Kind::new(CONFIG_MAPS, "v1", "ConfigMap")] {
        let path = &format!("{}?labelSelector={selector}", kind.list_path(Some(namespace)));
        let answer = client.read(|session| async move { session.list_metadata(path).await }).await?;
        let revisions = list(&answer["items"]);
        if !revisions.is_empty() {
            return Ok(Some((kind, revisions.to_vec())));
        }
    }
    Ok(None)
}

/// Returns the object's document in a manifest, and where it stands, less the `# Source:` comment above it.
fn find_document(manifest: &str, address: &Address, release_namespace: &str) -> Option<(Range<usize>, Json)> {
    let mut start = 0;
    manifest.split(SEPARATOR).find_map(|part| {
        let end = start + part.len();
        let header = part.split_inclusive('\n').take_while(|line| *line == "---\n" || line.starts_with("# Source:"));
        let range = start + header.map(str::len).sum::<usize>()..end;
        start = end + SEPARATOR.len();

        let [document] = <[_; 1]>::try_from(yaml::documents(part).ok()?).ok()?;
        let document = document.json;
        let namespace = document["metadata"]["namespace"].as_str().unwrap_or(release_namespace);
        let is_the_object = document["kind"] == *address.kind.kind
            && meta(&document, "name") == address.name
            && address.namespace.as_ref().is_none_or(|own| own == namespace);
        is_the_object.then_some((range, document))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::address::tests::address;

    #[test]
    fn a_document_is_found_by_kind_name_and_namespace() {
        let own = "kind: Object\nmetadata: {name: web}";
        let others = [
            "kind: Other\nmetadata: {name: web}",
            "kind: Object\nmetadata: {name: web, namespace: other}",
            "kind: Object\nmetadata: {name: db}",
            "{ not YAML",
        ];
        for position in 0..=others.len() {
            let mut documents = others.to_vec();
            documents.insert(position, own);
            let manifest =
                documents.iter().map(|it| format!("---\n# Source: a.yaml\n{it}\n")).collect::<Vec<_>>().concat();
            let (range, _) = find_document(&manifest, &address("objects"), "shop").unwrap();
            assert_eq!(manifest[range].trim_end(), own);
            assert!(find_document(&manifest, &address("objects"), "elsewhere").is_none());
        }
    }
}
