//! How a step is taken back.

use serde_json::Value as Json;

use super::{Deed, Done, Step};
use crate::{
    changes::{Cascade, Effect, address::Address},
    object::{essence, set},
};

impl Step {
    /// The step that takes this one back.
    pub fn inverse(&self, done: &Done) -> Option<Self> {
        let deed = match (&done.before, &done.after) {
            _ if !self.undoable || done.effect() == Effect::Unchanged => return None,
            (Some(before), Some(after)) => Deed::Patch { from: essence(after), to: essence(before) },
            (Some(before), None) => Deed::Create(reborn(&self.address, before)),
            (None, after) => {
                Deed::Delete { cascade: Cascade::Background, grace_period: None, unless_changed: after.clone() }
            }
        };
        Some(Self { undoable: false, ..Self::new(self.address.clone(), done.after.as_ref(), deed) })
    }
}

/// A deleted object, as the server will take it again.
fn reborn(address: &Address, object: &Json) -> Json {
    let mut object = essence(object);
    set(&mut object, &["spec", "ephemeralContainers"], None);
    if address.is(&["jobs.batch"]) && object["spec"]["manualSelector"] != true {
        set(&mut object, &["spec", "selector"], None);
        // A Job that has no labels gets those of its pods.
        if object["metadata"]["labels"] == object["spec"]["template"]["metadata"]["labels"] {
            set(&mut object, &["metadata", "labels"], None);
        }
        for label in ["controller-uid", "batch.kubernetes.io/controller-uid"] {
            set(&mut object, &["metadata", "labels", label], None);
            set(&mut object, &["spec", "template", "metadata", "labels", label], None);
        }
    }
    object
}
