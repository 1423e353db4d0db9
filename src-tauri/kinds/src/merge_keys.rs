//! The lists of built-in kinds that a strategic merge patch merges item by item. It replaces any other list whole.

use serde_json::Value as Json;

use crate::fields::keyed;

/// Returns the field that identifies the items of the list `field`, if the items of all `lists` have it.
pub fn merge_key(kind: &str, field: &str, lists: &[&Json]) -> Option<&'static str> {
    let key = match field {
        "containers"
        | "initContainers"
        | "ephemeralContainers"
        | "env"
        | "volumes"
        | "imagePullSecrets"
        | "resourceClaims"
        | "schedulingGates"
        | "secrets"
        | "webhooks"
        | "matchConditions" => "name",
        "volumeMounts" => "mountPath",
        "volumeDevices" => "devicePath",
        "ports" if kind == "Service" => "port",
        "ports" => "containerPort",
        "hostAliases" => "ip",
        "topologySpreadConstraints" => "topologyKey",
        "ownerReferences" => "uid",
        _ => return None,
    };
    lists.iter().all(|list| list.is_null() || keyed(Some(list), key).is_some()).then_some(key)
}
