//! One step of a plan: the operation on a single object, and the request that carries it out.

use std::{collections::BTreeMap, sync::Arc};

use kubetend_client::Verb;
use kubetend_common::{Error, Remark, Result};
use kubetend_kinds::untyped::{meta, set, without_server_metadata};
use kubetend_kubeconfig::yaml::Document;
use serde_json::{Value as Json, json};

use super::{
    Cascade, Side,
    address::Address,
    client::Request,
    managed_fields::with_last_applied,
    merge::merge,
    pair::{Pair, Removal},
    secret::{self, Redactor},
    undo,
};

/// No object has this version, so an apply that names it can create one and cannot change one.
const NO_VERSION: &str = "1";

#[derive(Clone)]
pub struct PlannedStep {
    pub address: Address,
    /// The uid that the object must have, or `None` if the step creates the object.
    pub uid: Option<String>,
    pub operation: Operation,
    /// The YAML document that the step comes from, which gives errors their line numbers.
    pub source: Option<Arc<Document>>,
    /// The path of a field that a patch replaces whole. Another writer's change inside it is a conflict.
    pub atomic_field: Option<&'static [&'static str]>,
    /// Whether the later steps must not be sent if the server refuses this one.
    pub is_prerequisite: bool,
}

#[derive(Clone)]
pub enum Operation {
    /// Changes the fields in which the two differ.
    Patch {
        from: Json,
        to: Json,
    },
    Apply {
        manifest: Json,
        force: bool,
    },
    Create(Json),
    Delete {
        cascade: Cascade,
        grace_period: Option<u32>,
    },
    /// Deletes an object, unless it has been changed since it was created like this.
    DeleteCreated(Json),
    /// Kubetend sends nothing: `helm` makes the write.
    ByHelm,
}

impl PlannedStep {
    /// `found` is the object that the step changes, if it exists.
    pub fn new(address: Address, found: Option<&Json>, operation: Operation) -> Self {
        let uid = found.map(|object| meta(object, "uid").to_owned());
        Self { address, uid, operation, source: None, atomic_field: None, is_prerequisite: false }
    }

    pub fn is_by_helm(&self) -> bool {
        matches!(self.operation, Operation::ByHelm)
    }

    /// Builds a request that the server accepts only for the version `found`. Returns `None` if there is nothing to
    /// send.
    pub fn request(&self, found: Option<&Json>) -> Result<Option<Request>> {
        let address = &self.address;
        let existing = || address.require(found, self.uid.as_deref());
        let request = match &self.operation {
            Operation::Patch { from, to } => return self.patch(existing()?, from, to),
            Operation::Apply { manifest, force } if self.uid.is_some() => {
                let found = existing()?;
                let mut body = with_last_applied(manifest, found);
                for field in ["uid", "resourceVersion"] {
                    set(&mut body, &["metadata", field], found["metadata"].get(field).cloned());
                }
                Request { force: *force, ..Request::new(Verb::APPLY, address, body) }
            }
            Operation::Apply { manifest, .. } => {
                self.check_absent(found, manifest)?;
                let mut body = manifest.clone();
                set(&mut body, &["metadata", "resourceVersion"], Some(NO_VERSION.into()));
                Request::new(Verb::APPLY, address, body)
            }
            Operation::Create(object) => {
                self.check_absent(found, object)?;
                Request::new(Verb::Create, address, object.clone())
            }
            Operation::Delete { cascade, grace_period } => self.delete(existing()?, *cascade, *grace_period),
            Operation::ByHelm => return Ok(None),
            Operation::DeleteCreated(_) if found.is_none() => return Ok(None),
            Operation::DeleteCreated(created) => {
                let found = existing()?;
                let fields = undo::changed_since_creation(created, found);
                if !fields.is_empty() {
                    return Err(changed_meanwhile(&self.pair(Some(found.clone()), None), fields));
                }
                self.delete(found, Cascade::Background, None)
            }
        };
        Ok(Some(request))
    }

    /// Builds the step's pair from the object before it and the server's answer.
    pub fn pair(&self, before: Option<Json>, answer: Option<Json>) -> Pair {
        let pair = Pair::new(self.address.clone(), before, answer);
        match self.operation {
            Operation::Delete { cascade, grace_period } => {
                Pair { after: None, removal: Removal::Delete { cascade, grace_period }, ..pair }
            }
            Operation::DeleteCreated(_) => Pair { after: None, ..pair },
            _ => pair,
        }
    }

    fn patch(&self, found: &Json, from: &Json, to: &Json) -> Result<Option<Request>> {
        let now = without_server_metadata(found);
        self.check_atomic_field(found, from, to)?;
        let merged = merge(from, to, &now, &BTreeMap::new()).map_err(|conflicts| {
            let fields: Vec<_> = conflicts.into_iter().map(|conflict| conflict.field).collect();
            let overwritten = fields.iter().map(|field| (field.clone(), Side::Yours)).collect();
            let after = merge(from, to, &now, &overwritten).unwrap_or_else(|_| to.clone());
            changed_meanwhile(&self.pair(Some(found.clone()), Some(after)), fields)
        })?;
        if merged == now {
            return Ok(None);
        }
        if self.address.is_scale() {
            let version = &found["metadata"]["resourceVersion"];
            let body = json!({ "metadata": { "resourceVersion": version }, "spec": merged["spec"] });
            return Ok(Some(Request::new(Verb::MERGE_PATCH, &self.address, body)));
        }
        Ok(Some(Request::pinned_patch(&self.address, found, patch_operations(&now, &merged))))
    }

    fn check_atomic_field(&self, found: &Json, from: &Json, to: &Json) -> Result<()> {
        let Some(path) = self.atomic_field else { return Ok(()) };
        let pointer = format!("/{}", path.join("/"));
        let current = found.pointer(&pointer);
        let wanted = to.pointer(&pointer);
        if current == from.pointer(&pointer) || current == wanted {
            return Ok(());
        }
        let mut after = found.clone();
        set(&mut after, path, wanted.cloned());
        Err(changed_meanwhile(&self.pair(Some(found.clone()), Some(after)), vec![path.join(".")]))
    }

    fn delete(&self, found: &Json, cascade: Cascade, grace_period: Option<u32>) -> Request {
        let body = json!({
            "propagationPolicy": format!("{cascade:?}"),
            "gracePeriodSeconds": grace_period,
            "preconditions": { "uid": self.uid, "resourceVersion": found["metadata"]["resourceVersion"] },
        });
        Request::new(Verb::Delete, &self.address, body)
    }

    fn check_absent(&self, found: Option<&Json>, wanted: &Json) -> Result<()> {
        let Some(found) = found else { return Ok(()) };
        let title = self.address.title();
        if !meta(found, "deletionTimestamp").is_empty() {
            return Err(Error::conflict(format!("{title} is still being deleted; try again once it is gone")));
        }
        let pair = self.pair(Some(found.clone()), Some(secret::as_stored(&self.address, wanted)));
        Err(Error::conflict(format!("{title} was created after the preview")).with_diff(pair.diff(false)))
    }

    /// Returns what hides a Secret's values in the server's messages about this step.
    pub fn redactor(&self, found: Option<&Json>) -> Redactor {
        let content = match &self.operation {
            Operation::Patch { to, .. } => Some(to),
            Operation::Apply { manifest, .. } => Some(manifest),
            Operation::Create(object) | Operation::DeleteCreated(object) => Some(object),
            Operation::Delete { .. } | Operation::ByHelm => None,
        };
        Redactor::new(&self.address, found.into_iter().chain(content))
    }

    /// Hides a Secret's values in an error, and gives each remark its line.
    pub fn explain(&self, error: Error, found: Option<&Json>) -> Error {
        let error = self.redactor(found).error(error);
        match &self.source {
            Some(source) => with_lines(error, source),
            None => error,
        }
    }
}

pub fn patch_operations(from: &Json, to: &Json) -> Vec<Json> {
    json_patch::diff(from, to).0.into_iter().map(|operation| json!(operation)).collect()
}

/// Returns the conflict for `fields` that someone else has changed. Its diff shows what the step would do now.
pub fn changed_meanwhile(pair: &Pair, fields: Vec<String>) -> Error {
    let mut subject = pair.address.title();
    if !fields.is_empty() {
        subject = format!("{} of {subject}", fields[..fields.len().min(3)].join(", "));
    }
    let remarks = fields.into_iter().map(|field| Remark::new(field, "changed meanwhile")).collect();
    let error = Error::conflict(format!("{subject} was changed after the preview")).with_remarks(remarks);
    error.with_diff(pair.diff(false))
}

/// Gives each remark of the error the line of its field in `source`.
pub fn with_lines(mut error: Error, source: &Document) -> Error {
    for remark in &mut error.remarks {
        // A Secret's values are edited under `stringData`, and sent under `data`.
        let is_text = is_under_string_data(&remark.field, source);
        let field = if is_text { remark.field.replacen("data", "stringData", 1) } else { remark.field.clone() };
        remark.line = Some(source.line_of(&field));
    }
    error
}

/// Returns whether `source` has a key under `stringData` for a field such as `data.password` or `data[password]`.
fn is_under_string_data(field: &str, source: &Document) -> bool {
    let Some(values) = source.json["stringData"].as_object() else { return false };
    let suffix = field.trim_start_matches('.').strip_prefix("data").unwrap_or_default();
    let key = suffix.strip_prefix('.').unwrap_or(suffix.trim_matches(['[', ']']));
    values.contains_key(key)
}
