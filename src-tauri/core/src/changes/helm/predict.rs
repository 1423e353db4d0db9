//! Works out what Helm does to each object when a release goes from one manifest to another.

use futures_util::{StreamExt, stream};
use kubetend_client::Verb;
use kubetend_common::{Error, Result};
use kubetend_kinds::{
    helm::{add_ownership, is_kept, merge_client_side},
    untyped::{meta, set, without_server_metadata},
};
use serde_json::{Value as Json, json};

use super::manifest::{Hook, ManifestObject};
use crate::changes::{
    actions::awaits_other_step,
    address::Address,
    client::{ChangeClient, Request},
    errors::is_refusal,
    pair::Pair,
    retries::ConflictRetries,
    secret::{Redactor, as_stored},
    step::patch_operations,
};

const OBJECTS_AT_A_TIME: usize = 8;

pub struct ManifestChange {
    pub release: Address,
    pub old: Vec<ManifestObject>,
    /// `None` for an uninstall.
    pub new: Option<Vec<ManifestObject>>,
    pub method: ApplyMethod,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ApplyMethod {
    ClientSide,
    ServerSide { force: bool },
}

impl ApplyMethod {
    pub fn flag(self) -> Option<String> {
        (self == Self::ServerSide { force: true }).then(|| "--force-conflicts".into())
    }
}

#[derive(Default)]
pub struct Prediction {
    pub pairs: Vec<PredictedPair>,
    /// The objects that leave the release, and that their resource policy keeps.
    pub kept: Vec<Address>,
}

pub struct PredictedPair {
    pub pair: Pair,
    /// False if the server refused the dry run for lack of something that Helm makes first.
    pub has_dry_run: bool,
}

/// The server's refusal, with the pair that Helm would ask for.
struct Refused {
    estimate: Pair,
    error: Error,
}

impl ManifestChange {
    pub fn new_objects(&self) -> &[ManifestObject] {
        self.new.as_deref().unwrap_or_default()
    }

    pub fn old_manifest(&self, address: &Address) -> Option<&Json> {
        self.old.iter().find(|old| old.address.is_same_object(address)).map(|old| &old.json)
    }

    pub async fn predict(&self, client: &ChangeClient, hooks: &[Hook]) -> Result<Prediction> {
        let mut prediction = Prediction::default();
        let created_by_hooks: Vec<_> =
            hooks.iter().map(|hook| Pair::new(hook.address.clone(), None, Some(Json::Null))).collect();
        let writes: Vec<_> = self.new_objects().iter().map(|object| self.predict_write(client, object)).collect();
        let mut writes = stream::iter(writes).buffered(OBJECTS_AT_A_TIME);
        while let Some(write) = writes.next().await {
            let earlier = prediction.pairs.iter().map(|it| &it.pair).chain(&created_by_hooks);
            prediction.pairs.push(match write? {
                Ok(pair) => PredictedPair { pair, has_dry_run: true },
                Err(refused) if awaits_other_step(&refused.estimate.address, &refused.error, earlier) => {
                    PredictedPair { pair: refused.estimate, has_dry_run: false }
                }
                Err(refused) => {
                    let title = refused.estimate.address.title();
                    return Err(refused.error.map_message(|why| format!("Helm would fail at {title}: {why}")));
                }
            });
        }
        self.predict_deletions(client, &mut prediction).await?;
        Ok(prediction)
    }

    async fn predict_deletions(&self, client: &ChangeClient, prediction: &mut Prediction) -> Result<()> {
        let stays =
            |old: &ManifestObject| self.new_objects().iter().any(|new| new.address.is_same_object(&old.address));
        for old in self.old.iter().filter(|old| !stays(old)) {
            let Some(live) = client.find(&old.address).await? else { continue };
            // An uninstall reads the policy from the manifest, and an update from the live object.
            if is_kept(if self.new.is_none() { &old.json } else { &live }) {
                prediction.kept.push(old.address.clone());
                continue;
            }
            let delete = Request::new(Verb::Delete, &old.address, json!({ "propagationPolicy": "Background" }));
            client.dry_run(&delete).await?;
            prediction
                .pairs
                .push(PredictedPair { pair: Pair::new(old.address.clone(), Some(live), None), has_dry_run: true });
        }
        Ok(())
    }

    async fn predict_write(
        &self,
        client: &ChangeClient,
        object: &ManifestObject,
    ) -> Result<Result<Pair, Box<Refused>>> {
        let address = &object.address;
        let mut manifest = object.json.clone();
        add_ownership(&mut manifest, self.release.namespace.as_deref().unwrap_or_default(), &self.release.name);
        let mut retries = ConflictRetries::default();
        let mut live = client.find(address).await?;
        loop {
            let wanted = self.client_side_result(address, &manifest, live.as_ref());
            let error = match client.dry_run(&self.request(address, &manifest, live.as_ref(), &wanted)).await {
                Ok(written) => return Ok(Ok(Pair::new(address.clone(), live, Some(written.object)))),
                Err(error) => Redactor::new(address, live.iter().chain([&manifest])).error(error),
            };
            match retries.read_again(client, address, live.as_ref(), error).await {
                Ok(newer) => live = newer,
                Err(error) if is_refusal(&error) => {
                    return Ok(Err(Box::new(Refused {
                        estimate: Pair::new(address.clone(), live, Some(wanted)),
                        error,
                    })));
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn client_side_result(&self, address: &Address, manifest: &Json, live: Option<&Json>) -> Json {
        let new = as_stored(address, manifest);
        let Some(live) = live else { return new };
        // An object that the release takes over has no earlier manifest. Helm then compares with the new one.
        let old = self.old_manifest(address).unwrap_or(manifest);
        merge_client_side(&address.kind.resource, old, &new, &without_server_metadata(live))
    }

    fn request(&self, address: &Address, manifest: &Json, live: Option<&Json>, client_side_result: &Json) -> Request {
        let request = match (self.method, live) {
            (ApplyMethod::ServerSide { force }, _) => {
                let mut body = manifest.clone();
                // With the version, the answer differs from `live` only by what the apply changes.
                set(&mut body, &["metadata", "resourceVersion"], live.map(|it| meta(it, "resourceVersion").into()));
                Request { force, ..Request::new(Verb::APPLY, address, body) }
            }
            (ApplyMethod::ClientSide, None) => Request::new(Verb::Create, address, manifest.clone()),
            (ApplyMethod::ClientSide, Some(live)) => Request::pinned_patch(
                address,
                live,
                patch_operations(&without_server_metadata(live), client_side_result),
            ),
        };
        Request { manager: "helm", is_strict: false, ..request }
    }
}
