//! Plans a change to the keys of a ConfigMap or a Secret, with the restart of the workloads that use it.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_common::{Error, ErrorCode, Result, text::count};
use kubetend_kinds::{
    Object,
    resources::{CONFIG_MAPS, SECRETS, WORKLOADS},
    untyped::{entries, meta, set},
};
use serde::Deserialize;
use serde_json::Value as Json;

use super::workload;
use crate::changes::{
    Consequence, ConsequenceKind, Effect, ObjectRef,
    address::Address,
    plan::Plan,
    planner::{LiveObject, Planner},
    secret,
};

/// The API server's own limit for all values together.
const MAX_VALUE_BYTES: usize = 1 << 20;

/// New values for some keys of a ConfigMap or a Secret.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KeyChanges {
    /// The ConfigMap or the Secret.
    #[serde(flatten)]
    pub object: ObjectRef,
    /// Null removes a key. The keys that are not named stay as they are.
    pub keys: BTreeMap<String, Option<KeyValue>>,
    /// If it is given, the change is refused once the object has another version.
    pub resource_version: Option<String>,
    /// Whether to restart the Deployments, StatefulSets and DaemonSets that use the object.
    pub restart: Option<bool>,
    /// Whether the preview may show a Secret's values.
    pub reveal: Option<bool>,
}

/// The value of one key.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum KeyValue {
    /// Plain text.
    Text(String),
    /// Any bytes, such as those of a file.
    Base64(String),
}

impl KeyChanges {
    /// Creates a change that restarts nothing.
    pub fn new(object: ObjectRef, keys: BTreeMap<String, Option<KeyValue>>) -> Self {
        Self { object, keys, resource_version: None, restart: None, reveal: None }
    }
}

pub async fn plan(planner: &Planner, changes: KeyChanges) -> Result<Plan> {
    let live = planner.fetch_of_kind(&changes.object, &[CONFIG_MAPS, SECRETS], "edited by its keys").await?;
    let address = live.address.clone();
    let title = address.title();
    if changes.resource_version.is_some_and(|version| version != meta(&live.object, "resourceVersion")) {
        return Err(Error::conflict(format!("{title} was changed after it was read")));
    }
    let mut values = Vec::new();
    for (key, value) in changes.keys {
        let bytes = value.map(|value| decode(&key, value)).transpose()?;
        values.push((key, bytes));
    }
    let mut plan = Plan::new(format!("change {} of {title}", count(values.len(), "key")), Vec::new());
    plan.reveal = changes.reveal == Some(true);
    let is_secret = secret::is_secret(&address);
    let mut plan = planner.patch(plan, live, |object| set_keys(object, values, is_secret)).await?;
    if plan.steps.iter().all(|step| step.effect() == Effect::Unchanged) {
        return Ok(plan);
    }
    for previewed in &mut plan.steps {
        previewed.step.is_prerequisite = true;
    }

    for workload in workloads_using(planner, &address, &mut plan).await? {
        let note = match workload::why_restart_does_nothing(&workload.object) {
            Some(reason) => reason,
            None if changes.restart == Some(true) => {
                // A list's items lack their kind, which the step needs.
                let Some(object) = planner.client.find(&workload.address).await? else { continue };
                plan = workload::add_restart(planner, plan, LiveObject { object, ..workload }).await?;
                continue;
            }
            None => "",
        };
        plan.consequences.push(Consequence::new(ConsequenceKind::NotRestarted, workload.address.title(), note));
    }
    if plan.steps.len() > 1 {
        plan.summary += &format!(", and restart {}", count(plan.steps.len() - 1, "workload"));
    }
    Ok(plan)
}

fn decode(key: &str, value: KeyValue) -> Result<Vec<u8>> {
    let bytes = match value {
        KeyValue::Text(text) => text.into_bytes(),
        KeyValue::Base64(encoded) => {
            BASE64_STANDARD.decode(encoded).map_err(|_| Error::invalid(format!("the value of {key} is not base64")))?
        }
    };
    if bytes.len() > MAX_VALUE_BYTES {
        return Err(Error::new(ErrorCode::LimitExceeded, format!("the value of {key} is larger than 1 MiB")));
    }
    Ok(bytes)
}

/// As in kubectl, a ConfigMap keeps UTF-8 under `data`, and anything else under `binaryData`.
fn set_keys(object: &mut Json, values: Vec<(String, Option<Vec<u8>>)>, is_secret: bool) {
    for (key, bytes) in values {
        set(object, &["data", &key], None);
        set(object, &["binaryData", &key], None);
        let Some(bytes) = bytes else { continue };
        let (field, value) = match str::from_utf8(&bytes) {
            _ if is_secret => ("data", BASE64_STANDARD.encode(&bytes)),
            Ok(text) => ("data", text.to_owned()),
            Err(_) => ("binaryData", BASE64_STANDARD.encode(&bytes)),
        };
        set(object, &[field, &key], Some(value.into()));
    }
    for field in ["data", "binaryData"] {
        if entries(&object[field]).next().is_none() {
            set(object, &[field], None);
        }
    }
}

/// Returns the workloads whose pods name the object. A kind that the role may not list becomes a warning.
async fn workloads_using(planner: &Planner, used: &Address, plan: &mut Plan) -> Result<Vec<LiveObject>> {
    let namespace = used.namespace.as_deref().unwrap_or_default();
    let kinds = planner.client.read(|session| async move { session.kinds(None).await }).await?;
    let mut using = Vec::new();
    for kind in WORKLOADS.iter().filter_map(|resource| kinds.find(resource)) {
        let workloads = match planner.client.list(&kind.list_path(Some(namespace))).await {
            Err(error) if error.code == ErrorCode::Forbidden => {
                plan.warn(format!("Your role may not list {}s, so it is not known whether one uses this.", kind.kind));
                continue;
            }
            listed => listed?,
        };
        for workload in workloads {
            if Object::parse(&kind.resource, &workload).refers_to(&used.kind.resource, &used.name) {
                let address = Address::new(kind.clone(), namespace, meta(&workload, "name"))?;
                using.push(LiveObject { address, object: workload });
            }
        }
    }
    Ok(using)
}
