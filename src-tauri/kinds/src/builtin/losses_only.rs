//! The kinds of which Kubetend knows only what their deletion loses.

use crate::{
    effects::{ChangeSubject, Loss},
    rules::Rules,
};

pub struct ResourceClaim;

impl Rules for ResourceClaim {
    fn deletion_loss(&self, ChangeSubject { title, .. }: &ChangeSubject, _: bool) -> Option<Loss> {
        Some(Loss::new(format!("The devices of {title} are released, and may go to another claim.")))
    }
}

pub struct VolumeAttachment;

impl Rules for VolumeAttachment {
    fn deletion_loss(&self, ChangeSubject { title, .. }: &ChangeSubject, _: bool) -> Option<Loss> {
        Some(Loss::new(format!("The volume of {title} is detached from its node, even while a pod writes to it.")))
    }
}
