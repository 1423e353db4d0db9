//! What cannot be taken back of creating an object.

use serde_json::Value as Json;

use super::{Loss, Related};
use crate::changes::address::{Address, CLAIMS, CRDS, VOLUMES};

pub fn losses(address: &Address, object: &Json, related: &Related) -> Vec<Loss> {
    let title = address.title();
    let mut losses = Vec::new();
    if address.is(&["namespaces", CRDS, CLAIMS, VOLUMES]) {
        let message = format!("An undo does not delete {title}, since that would delete what is in it.");
        losses.push(Loss::new(message).preventing_undo());
    }
    if address.is(&["jobs.batch"]) && object["spec"]["suspend"] != true {
        let is_a_single_run = object["metadata"]["annotations"]["cronjob.kubernetes.io/instantiate"].is_string();
        losses.push(Loss { prevents_undo: is_a_single_run, ..Loss::new("What the Job does cannot be undone.") });
    }
    if related.has_lost_all_owners {
        losses.push(Loss::new(format!("No owner of {title} exists, so the garbage collector deletes it at once.")));
    }
    losses
}
