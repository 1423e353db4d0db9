//! What a pair means for the user: what is lost, whether a name must be typed, and whether it can be undone.
//!
//! Nothing here knows which action gave the pair, so an action, an edit, an apply and an undo are
//! judged alike. Only `related` reads from the cluster. The rest is pure.

mod creation;
mod custom;
mod deletion;
mod related;
#[cfg(test)]
mod tests;
mod update;
mod warnings;

pub use self::{
    deletion::{has_empty_dir, has_finished},
    related::{Related, missing_owners, read_autoscalers},
    warnings::warnings,
};
use super::{Effect, pair::Pair};

/// Something that an undo does not bring back.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub message: String,
    /// Whether the user must type a name first.
    pub needs_name: bool,
    /// Whether the object itself cannot be put back either.
    pub prevents_undo: bool,
}

impl Loss {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), needs_name: false, prevents_undo: false }
    }

    fn needing_name(self) -> Self {
        Self { needs_name: true, ..self }
    }

    fn preventing_undo(self) -> Self {
        Self { prevents_undo: true, ..self }
    }
}

pub fn losses(pair: &Pair, related: &Related) -> Vec<Loss> {
    if pair.effect() == Effect::Unchanged {
        return Vec::new();
    }
    let pair = pair.of_whole_object();
    match (&pair.before, &pair.after) {
        (None, Some(after)) => creation::losses(&pair.address, after, related),
        (Some(before), None) => deletion::losses(&pair.address, before, pair.removal, related),
        (Some(before), Some(after)) => update::losses(&pair.address, before, after, related),
        (None, None) => Vec::new(),
    }
}

pub fn is_undoable(pair: &Pair, losses: &[Loss]) -> bool {
    pair.effect() != Effect::Unchanged && !losses.iter().any(|loss| loss.prevents_undo)
}
