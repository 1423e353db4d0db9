//! CustomResourceDefinitions.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    effects::{ChangeSubject, Loss, ObjectUpdate},
    rules::Rules,
    untyped::entries,
};

const MAX_FIELDS_NAMED: usize = 5;

#[derive(Default, Deserialize)]
pub struct Crd {
    spec: CrdSpec,
}

#[derive(Default, Deserialize)]
struct CrdSpec {
    names: Names,
    versions: Vec<Version>,
}

#[derive(Default, Deserialize)]
struct Names {
    kind: String,
}

#[derive(Default, Deserialize)]
struct Version {
    name: String,
    storage: bool,
    schema: Validation,
}

#[derive(Default, Deserialize)]
struct Validation {
    #[serde(rename = "openAPIV3Schema")]
    root: Json,
}

impl Rules for Crd {
    fn creation_loss(&self, subject: &ChangeSubject) -> Option<Loss> {
        Some(Loss::never_deleted_by_undo(subject))
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        let before: Self = update.parse_before();
        let mut pruned = Vec::new();
        for old in before.spec.versions.iter().filter(|version| version.storage) {
            if let Some(new) = self.spec.versions.iter().find(|new| new.name == old.name) {
                collect_pruned_fields("", &old.schema.root, &new.schema.root, &mut pruned);
            }
        }
        // Controllers write the status again.
        pruned.retain(|path| !path.starts_with(".status"));
        if pruned.is_empty() {
            return Vec::new();
        }
        let named: Vec<_> = pruned.iter().take(MAX_FIELDS_NAMED).map(|path| path.trim_start_matches('.')).collect();
        let mut fields = named.join(", ");
        if pruned.len() > named.len() {
            fields += &format!(" and {} more fields", pruned.len() - named.len());
        }
        let kind = &self.spec.names.kind;
        let message = format!("The schema no longer has {fields}. Each {kind} loses those at its next write.");
        vec![Loss::new(message).needing_name()]
    }

    fn data_loss(&self, _: &ChangeSubject) -> Option<Loss> {
        let message =
            format!("Every {} in the cluster is deleted with its definition, permanently.", self.spec.names.kind);
        Some(Loss::new(message).needing_name().preventing_undo())
    }
}

/// Finds the fields that objects may have under the old schema, and that the new one prunes.
fn collect_pruned_fields(path: &str, old: &Json, new: &Json, pruned: &mut Vec<String>) {
    let keeps_unknown = |schema: &Json| schema["x-kubernetes-preserve-unknown-fields"] == true;
    let keeps_any_key = keeps_unknown(new) || !new["additionalProperties"].is_null();
    if keeps_unknown(old) && !keeps_any_key {
        pruned.push(format!("{path}.*"));
    }
    for (name, old_property) in entries(&old["properties"]) {
        let is_always_kept = path.is_empty() && ["apiVersion", "kind", "metadata"].contains(&name);
        let path = format!("{path}.{name}");
        match new["properties"].get(name) {
            Some(new_property) => collect_pruned_fields(&path, old_property, new_property, pruned),
            None if keeps_any_key || is_always_kept => {}
            None => pruned.push(path),
        }
    }
    for key in ["items", "additionalProperties"] {
        if old[key].is_object() && new[key].is_object() {
            collect_pruned_fields(path, &old[key], &new[key], pruned);
        }
    }
}
