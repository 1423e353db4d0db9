//! The plan of a change: its steps with their dry runs, and the losses and warnings that its preview shows.

use kubetend_common::text::distinct;
use kubetend_kinds::untyped::meta;
use serde_json::Value as Json;

use super::{
    Consequence, Effect, ManagedChange, ObjectPreview,
    address::Address,
    command_line::{Tool, kubectl_arguments},
    drain::Drain,
    effects::{self, Loss, RelatedObjects},
    helm::HelmOperation,
    pair::Pair,
    step::PlannedStep,
    undo::UndoneWrite,
};

/// With more objects at risk than this, the context's name is typed instead of theirs.
const MAX_TYPED_NAMES: usize = 3;

/// A step, with what it was found to do.
#[derive(Clone)]
pub struct PreviewedStep {
    pub step: PlannedStep,
    pub pair: Pair,
    /// False if the server cannot try it before other steps are made. The pair is then an estimate.
    pub has_dry_run: bool,
    pub losses: Vec<Loss>,
    pub warnings: Vec<String>,
    pub undoes: Option<UndoneWrite>,
    /// For a debug pod: its node. Kubetend deletes such a pod itself, so it has no undo.
    pub debugged_node: Option<String>,
}

#[derive(Default)]
pub struct Plan {
    pub summary: String,
    pub tool: Tool,
    /// The tool's arguments, without those that choose the context.
    pub arguments: Vec<String>,
    /// The journal keeps these instead of `arguments`, if those hold an object's values.
    pub recorded_arguments: Option<Vec<String>>,
    pub steps: Vec<PreviewedStep>,
    pub drain: Option<Drain>,
    /// The pods that the drain evicts.
    pub evictions: Vec<Pair>,
    /// What the commit does in place of sending the steps. The first step is then the release.
    pub helm: Option<HelmOperation>,
    pub consequences: Vec<Consequence>,
    pub warnings: Vec<String>,
    losses: Vec<PlannedLoss>,
    /// Whether the diffs may show a Secret's values.
    pub reveal: bool,
}

struct PlannedLoss {
    loss: Loss,
    /// The object whose name the user types to confirm the loss, if that is needed.
    confirm_with: Address,
}

impl PreviewedStep {
    pub fn effect(&self) -> Effect {
        if self.has_dry_run { self.pair.effect() } else { Effect::Unchecked }
    }

    /// Makes an apply change `found`, instead of the object that its preview found.
    pub fn set_existing(&mut self, found: Option<Json>) {
        self.step.uid = found.as_ref().map(|object| meta(object, "uid").to_owned());
        self.pair.before = found;
    }

    fn omits_namespace(&self) -> bool {
        let PlannedStep { address, source, .. } = &self.step;
        address.namespace.is_some() && source.as_ref().is_some_and(|it| meta(&it.json, "namespace").is_empty())
    }

    pub fn is_undoable(&self) -> bool {
        self.debugged_node.is_none() && !self.step.is_by_helm() && effects::is_undoable(&self.pair, &self.losses)
    }
}

impl Plan {
    pub fn new(summary: String, arguments: Vec<String>) -> Self {
        Self { summary, arguments, ..Self::default() }
    }

    /// Starts a plan whose kubectl command is `verb` on one object.
    pub fn of(address: &Address, summary: String, verb: &str, flags: impl IntoIterator<Item = String>) -> Self {
        Self::new(summary, kubectl_arguments(address, verb, flags))
    }

    pub fn add(&mut self, previewed: PreviewedStep) {
        for warning in &previewed.warnings {
            self.warn(warning.clone());
        }
        // The losses of a release's objects are confirmed with the release's name.
        let release = self.steps.first().filter(|first| first.step.address.is_helm_release());
        let address = &release.unwrap_or(&previewed).step.address;
        self.losses.extend(
            previewed.losses.iter().map(|loss| PlannedLoss { loss: loss.clone(), confirm_with: address.clone() }),
        );
        self.steps.push(previewed);
    }

    /// Adds losses that belong to no step. The user confirms them with the name of the first step's object.
    pub fn add_release_losses(&mut self, losses: Vec<Loss>) {
        let Some(release) = self.steps.first().map(|first| &first.step.address) else { return };
        self.losses.extend(losses.into_iter().map(|loss| PlannedLoss { loss, confirm_with: release.clone() }));
    }

    /// Adds a pod of a drain. The user confirms what its eviction loses by typing the node's name.
    pub fn add_eviction(&mut self, eviction: Pair, node: &Address) {
        let losses = effects::losses(&eviction, &RelatedObjects::default());
        self.losses.extend(losses.into_iter().map(|loss| PlannedLoss { loss, confirm_with: node.clone() }));
        self.evictions.push(eviction);
    }

    pub fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn irreversible(&self) -> Vec<String> {
        distinct(self.losses.iter().map(|it| it.loss.message.clone()))
    }

    pub fn managed_changes(&self) -> Vec<ManagedChange> {
        self.steps.iter().filter_map(|it| effects::managed_change(&it.pair, it.step.is_by_helm())).collect()
    }

    /// What the user must type before the commit.
    pub fn name_to_type(&self, context_name: &str) -> Option<String> {
        let at_risk = || self.losses.iter().filter(|it| it.loss.needs_name).map(|it| &it.confirm_with);
        match distinct(at_risk().map(Address::title)).len() {
            0 => None,
            1..=MAX_TYPED_NAMES => Some(distinct(at_risk().map(|address| address.name.clone())).join(" ")),
            _ => Some(context_name.trim().to_owned()),
        }
    }

    /// Computes each object's diff. That is slow for large objects, so call it off the async threads.
    pub fn object_previews(&self) -> Vec<ObjectPreview> {
        let preview = |pair: &Pair, effect, omits_namespace| ObjectPreview {
            title: pair.address.title(),
            namespace: pair.address.namespace.clone(),
            exists: pair.before.is_some(),
            omits_namespace,
            effect,
            diff: pair.diff(self.reveal),
        };
        let steps = self.steps.iter().map(|step| preview(&step.pair, step.effect(), step.omits_namespace()));
        steps.chain(self.evictions.iter().map(|pair| preview(pair, Effect::Evicted, false))).collect()
    }
}

#[cfg(test)]
mod tests {
    use kubetend_kinds::resources::CLAIMS;

    use super::*;
    use crate::changes::address::tests::address;

    #[test]
    fn objects_of_one_name_in_several_namespaces_are_each_counted() {
        let mut plan = Plan::default();
        let loss = Loss { message: String::new(), needs_name: true, prevents_undo: true };
        let names = ["a", "b", "c", "d"].map(|namespace| {
            let confirm_with = Address { namespace: Some(namespace.into()), ..address(CLAIMS) };
            plan.losses.push(PlannedLoss { loss: loss.clone(), confirm_with });
            plan.name_to_type("lab").unwrap()
        });
        assert_eq!(names, ["web", "web", "web", "lab"]);
    }
}
