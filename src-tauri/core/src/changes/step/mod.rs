//! What a change does to one object, and how that is sent.

mod inquiry;
mod inverse;

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use serde_json::{Value as Json, json};
use tokio::time::sleep;

use super::{
    Cascade, Effect,
    address::Address,
    merge::merge,
    secret,
    wire::{Wire, Write},
};
use crate::{
    cluster::Verb,
    model::{Error, ErrorCode, Remark, Result},
    object::{essence, meta, set},
    yaml::Document,
};

/// How often a step begins again because someone else wrote between its read and its write.
const ROUNDS: u64 = 40;

#[derive(Clone)]
pub struct Step {
    pub address: Address,
    /// `None` if there is to be no such object yet.
    pub uid: Option<String>,
    pub deed: Deed,
    pub undoable: bool,
    /// What the dry run made of the object.
    pub foreseen: Option<Json>,
    /// The text that it comes from.
    pub source: Option<Arc<Document>>,
}

#[derive(Clone)]
pub enum Deed {
    /// Only makes sure that the object is still the same one.
    Check,
    /// Changes the fields in which the two differ.
    Patch {
        from: Json,
        to: Json,
    },
    /// `seen` is the object as it was previewed.
    Apply {
        manifest: Json,
        force: bool,
        seen: Option<Json>,
    },
    Create(Json),
    /// With `unless_changed`, only if the object is still like that.
    Delete {
        cascade: Cascade,
        grace_period: Option<u32>,
        unless_changed: Option<Json>,
    },
}

pub struct Done {
    pub before: Option<Json>,
    pub after: Option<Json>,
    pub warnings: Vec<String>,
}

impl Done {
    pub fn effect(&self) -> Effect {
        match (&self.before, &self.after) {
            (None, Some(_)) => Effect::Created,
            (Some(_), None) => Effect::Deleted,
            (Some(before), Some(after)) if essence(before) != essence(after) => Effect::Changed,
            _ => Effect::Unchanged,
        }
    }
}

impl Step {
    pub fn new(address: Address, seen: Option<&Json>, deed: Deed) -> Self {
        let uid = seen.map(|object| meta(object, "uid").to_owned());
        Self { address, uid, deed, undoable: true, foreseen: None, source: None }
    }

    /// Fails if the object is no longer as the step needs it. Sends no change.
    pub async fn check(&self, wire: &Wire) -> Result<()> {
        let found = wire.find(&self.address).await?;
        self.write_for(found.as_ref()).map_err(|error| self.explain(error))?;
        Ok(())
    }

    pub async fn run(&self, wire: &Wire) -> Result<Done> {
        self.run_on(wire, wire.find(&self.address).await?).await
    }

    /// `found` has just been read.
    pub async fn run_on(&self, wire: &Wire, found: Option<Json>) -> Result<Done> {
        let hidden = secret::values(&self.address, found.iter().chain(self.content()));
        let outcome = self.persist(wire, found).await;
        wire.in_doubt.store(false, Relaxed);
        let mut done = outcome.map_err(|error| self.explain(hidden.error(error)))?;
        done.warnings = done.warnings.iter().map(|warning| hidden.text(warning)).collect();
        Ok(done)
    }

    async fn persist(&self, wire: &Wire, mut found: Option<Json>) -> Result<Done> {
        for round in 0..ROUNDS {
            let Some(write) = self.write_for(found.as_ref())? else {
                return Ok(Done { after: found.clone(), before: found, warnings: Vec::new() });
            };
            let error = match wire.send(write).await {
                Ok(written) => {
                    let after = (!matches!(self.deed, Deed::Delete { .. })).then_some(written.object);
                    // An apply cannot be told to make an object only if there is none.
                    let raced = found.is_none() && !written.is_new;
                    return Ok(Done {
                        before: if raced { after.clone() } else { found },
                        after,
                        warnings: written.warnings,
                    });
                }
                Err(error) => error,
            };
            match error.code {
                ErrorCode::Unreachable | ErrorCode::Timeout | ErrorCode::Server | ErrorCode::Stopped
                    if !wire.is_dry() && !error.has_status(429) =>
                {
                    return self.find_out(wire, found, error).await;
                }
                // A patch that no longer fits the object is refused before the version is compared.
                ErrorCode::Conflict | ErrorCode::NotFound | ErrorCode::InvalidArgument if error.remarks.is_empty() => {}
                _ => return Err(error),
            }
            wire.in_doubt.store(false, Relaxed);
            sleep(Duration::from_millis(fastrand::u64(0..=round * 3))).await;
            let now = wire.find(&self.address).await?;
            if version(&now) == version(&found) {
                return Err(error);
            }
            found = now;
        }
        Err(Error::conflict(format!("{} changes too often for a write to get in between", self.address.title())))
    }

    /// `None` if there is nothing to send.
    fn write_for(&self, found: Option<&Json>) -> Result<Option<Write>> {
        let Self { address, uid, .. } = self;
        let write = |verb, body| Ok(Some(Write { verb, path: address.path(), body, force: false }));
        let known = || address.expect(found, uid.as_deref());
        let vacant = || match found {
            None => Ok(()),
            Some(object) if meta(object, "deletionTimestamp").is_empty() => {
                Err(Error::conflict(format!("{} has been made meanwhile", address.title())))
            }
            Some(_) => {
                Err(Error::conflict(format!("{} is still being deleted; try again once it is gone", address.title())))
            }
        };
        match &self.deed {
            Deed::Check => known().map(|_| None),
            Deed::Patch { from, to } => {
                let found = known()?;
                let now = essence(found);
                let merged = merge(from, to, &now, &BTreeMap::new())
                    .map_err(|clashes| self.overtaken(clashes.into_iter().map(|clash| clash.field).collect()))?;
                if merged == now {
                    return Ok(None);
                }
                let version = &found["metadata"]["resourceVersion"];
                let pin = json!({ "op": "add", "path": "/metadata/resourceVersion", "value": version });
                let changes = json_patch::diff(&now, &merged).0.into_iter().map(|operation| json!(operation));
                write(Verb::JSON_PATCH, changes.chain([pin]).collect())
            }
            Deed::Apply { manifest, force, seen } => {
                let mut body = manifest.clone();
                if let Some(seen) = seen {
                    let found = known()?;
                    let fields = differences("", &secret::folded(address, manifest), seen, found);
                    if !fields.is_empty() {
                        return Err(self.overtaken(fields));
                    }
                    for pin in ["uid", "resourceVersion"] {
                        set(&mut body, &["metadata", pin], found["metadata"].get(pin).cloned());
                    }
                } else {
                    vacant()?;
                }
                Ok(Some(Write { verb: Verb::APPLY, path: address.path(), body, force: *force }))
            }
            Deed::Create(object) => {
                vacant()?;
                Ok(Some(Write { verb: Verb::Create, path: address.collection(), body: object.clone(), force: false }))
            }
            Deed::Delete { unless_changed: Some(_), .. } if found.is_none() => Ok(None),
            Deed::Delete { cascade, grace_period, unless_changed } => {
                let found = known()?;
                let mut pins = json!({ "uid": uid });
                if let Some(made) = unless_changed {
                    if intent(made) != intent(found) {
                        return Err(self.overtaken(Vec::new()));
                    }
                    pins["resourceVersion"] = found["metadata"]["resourceVersion"].clone();
                }
                let policy = format!("{cascade:?}");
                write(
                    Verb::Delete,
                    json!({ "propagationPolicy": policy, "gracePeriodSeconds": grace_period, "preconditions": pins }),
                )
            }
        }
    }

    fn overtaken(&self, fields: Vec<String>) -> Error {
        let what =
            if fields.is_empty() { String::new() } else { format!("{} of ", fields[..fields.len().min(3)].join(", ")) };
        let error = Error::conflict(format!("{what}{} has been changed meanwhile", self.address.title()));
        error.remarked(fields.into_iter().map(|field| Remark::new(field, "changed meanwhile")).collect())
    }

    fn content(&self) -> Option<&Json> {
        match &self.deed {
            Deed::Patch { to: content, .. } | Deed::Apply { manifest: content, .. } | Deed::Create(content) => {
                Some(content)
            }
            Deed::Check | Deed::Delete { .. } => None,
        }
    }

    /// Points each remark at its line.
    fn explain(&self, error: Error) -> Error {
        match &self.source {
            Some(source) => pointed(error, source),
            None => error,
        }
    }
}

pub fn pointed(mut error: Error, source: &Document) -> Error {
    for remark in &mut error.remarks {
        // A Secret's values are edited as text, and sent encoded.
        let as_text = remark.field.replacen("data", "stringData", 1);
        let is_text = source.json["stringData"].as_object().is_some_and(|values| {
            let key = remark.field.trim_start_matches('.').strip_prefix("data").unwrap_or_default();
            values.contains_key(key.strip_prefix('.').unwrap_or(key.trim_matches(['[', ']'])))
        });
        remark.line = Some(source.line_of(if is_text { &as_text } else { &remark.field }));
    }
    error
}

fn version(object: &Option<Json>) -> Option<&str> {
    object.as_ref().map(|object| meta(object, "resourceVersion"))
}

/// The fields of a manifest in which two objects differ.
fn differences(field: &str, manifest: &Json, one: &Json, other: &Json) -> Vec<String> {
    match manifest.as_object() {
        Some(fields) => {
            let inner =
                |(key, value): (&String, &Json)| differences(&format!("{field}.{key}"), value, &one[key], &other[key]);
            fields.iter().filter(|(key, _)| !field.is_empty() || *key != "status").flat_map(inner).collect()
        }
        None if one == other => Vec::new(),
        None => vec![field.trim_start_matches('.').to_owned()],
    }
}

/// An object without what the cluster adds to a new one by itself.
fn intent(object: &Json) -> Json {
    let mut object = essence(object);
    let revision = ["metadata", "annotations", "deployment.kubernetes.io/revision"];
    for path in [&["status"][..], &["metadata", "finalizers"], &["spec", "nodeName"], &revision] {
        set(&mut object, path, None);
    }
    if object["metadata"]["annotations"] == json!({}) {
        set(&mut object, &revision[..2], None);
    }
    object
}
