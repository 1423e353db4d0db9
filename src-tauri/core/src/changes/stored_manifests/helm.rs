//! Records a change in a Helm release, as a new revision. The earlier revisions keep their manifests, so a rollback
//! to one of them still does what it did.

use std::ops::Range;

use kubetend_client::Verb;
use kubetend_common::{Error, Result, task::blocking};
use kubetend_kinds::untyped::{meta, set, text};
use kubetend_kubeconfig::yaml::{self, Style};
use serde_json::{Value as Json, json};

use super::CommittedWrite;
use crate::changes::{
    address::Address,
    client::Request,
    helm::storage::{History, StoredRevision},
    retries::ConflictRetries,
};

/// Helm puts this between the documents of a manifest.
const SEPARATOR: &str = "\n---\n";

pub(super) async fn update_release(write: &CommittedWrite<'_>, namespace: &str, release: &str) -> Result<()> {
    let mut retries = ConflictRetries::default();
    loop {
        let history = History::read(write.client, namespace, release).await?;
        let current = history.load(write.client, history.current()).await?;
        let mut manifest = text(&current.record.get("manifest")).to_owned();
        let Some((range, document)) = find_document(&manifest, write.address, namespace) else { return Ok(()) };
        let Some(updated) = write.updated_if_refused(&document).await? else { return Ok(()) };
        if history.newest.is_pending() {
            return Err(Error::conflict("another operation on the release is in progress"));
        }
        manifest.replace_range(range, &yaml::block(&updated, Style::Readable));

        let description = format!("Kubetend changed {}", write.address.title());
        let requests = move || {
            let create_next = create_next_request(&history, &current, manifest, &description)?;
            Ok((create_next, current.set_status_request("superseded", None)?))
        };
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

/// Builds the request that creates the next revision, which is `current` with another manifest.
fn create_next_request(
    history: &History,
    current: &StoredRevision,
    manifest: String,
    description: &str,
) -> Result<Request> {
    let number = history.next_number();
    let mut info = current.record.get("info");
    set(&mut info, &["description"], Some(description.into()));
    set(&mut info, &["last_deployed"], Some(jiff::Timestamp::now().to_string().into()));
    let fields = [("version", number.into()), ("info", info), ("manifest", manifest.into())];

    let mut labels = current.storage_object["metadata"]["labels"].clone();
    set(&mut labels, &["version"], Some(number.to_string().into()));
    let name = format!("{}{number}", history.storage_prefix());
    let mut storage_object = current.storage_object.clone();
    set(&mut storage_object, &["metadata"], Some(json!({ "name": name, "labels": labels })));
    set(&mut storage_object, &["data", "release"], Some(current.encode_with(&fields)?.into()));
    Ok(Request::new(Verb::Create, &current.address, storage_object))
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
