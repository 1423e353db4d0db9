//! Reads objects and previews steps for the functions in `actions`.

use std::sync::Arc;

use kubetend_common::{Error, Result};
use kubetend_connections::watch::RuleSource;
use kubetend_kinds::untyped::without_server_metadata;
use serde_json::Value as Json;

use super::{
    Effect, HelmProgram, ObjectRef, access,
    address::Address,
    client::ChangeClient,
    dry_run::{DryRun, dry_run},
    effects,
    managed_fields::has_applier,
    pair::Pair,
    plan::{Plan, PreviewedStep},
    records::RecordStore,
    related::{read_autoscalers, read_related},
    secret::SecretVersions,
    step::{Operation, PlannedStep},
};

pub struct Planner {
    pub client: ChangeClient,
    /// The context's namespace.
    pub default_namespace: String,
    pub secret_versions: Arc<SecretVersions>,
    pub records: Arc<RecordStore>,
    pub rules: Option<RuleSource>,
    pub helm: Arc<HelmProgram>,
}

/// An object that a change is about, as it has just been read.
#[derive(Clone)]
pub struct LiveObject {
    pub address: Address,
    pub object: Json,
}

impl Planner {
    pub async fn locate(&self, object: &ObjectRef) -> Result<Address> {
        let namespace = &self.default_namespace;
        let address = self.client.read(|session| async move { Address::of(&session, object, namespace).await }).await?;
        self.check_scope(&address)?;
        Ok(address)
    }

    pub fn check_scope(&self, address: &Address) -> Result<()> {
        self.client.policy.check_write(&self.client.context, address.namespace.as_deref(), &self.client.cluster)
    }

    pub async fn fetch(&self, object: &ObjectRef) -> Result<LiveObject> {
        let address = self.locate(object).await?;
        self.read(address, object).await
    }

    /// Refuses an object that is not of one of the `kinds`. `done` is the verb for that error, such as "restarted".
    pub async fn fetch_of_kind(&self, object: &ObjectRef, kinds: &[&str], done: &str) -> Result<LiveObject> {
        let address = self.locate(object).await?;
        if !address.is(kinds) {
            return Err(unsupported_kind(&address, done));
        }
        self.read(address, object).await
    }

    pub async fn read(&self, address: Address, object_ref: &ObjectRef) -> Result<LiveObject> {
        let object = address.require(self.client.find(&address).await?, object_ref.uid.as_deref())?;
        Ok(LiveObject { address, object })
    }

    /// Dry-runs a step, and adds its losses and warnings. `found` is the object as the caller has just read it.
    pub async fn preview(&self, step: PlannedStep, found: Option<Json>) -> Result<PreviewedStep> {
        let DryRun { pair, warnings } = dry_run(&self.client, &step, found).await?;
        let mut previewed = self.assess(step, pair, true).await?;
        previewed.warnings.splice(0..0, warnings);
        Ok(previewed)
    }

    /// Works out the losses and warnings of a pair.
    pub async fn assess(&self, step: PlannedStep, pair: Pair, has_dry_run: bool) -> Result<PreviewedStep> {
        let mut losses = effects::losses(&pair, &read_related(&self.client, &pair).await?);
        if step.is_by_helm() {
            // The others say what an undo would not bring back, and Helm's changes have no undo.
            losses.retain(|loss| loss.needs_name);
        }
        let autoscalers = read_autoscalers(&self.client, &pair).await;
        let mut warnings =
            effects::warnings(&pair, &autoscalers, effects::is_undoable(&pair, &losses), step.is_by_helm());
        warnings.extend(self.scale_conflict_warning(&pair).await);
        Ok(PreviewedStep { step, pair, has_dry_run, losses, warnings, undoes: None, debugged_node: None })
    }

    /// Warns if the role may only scale, since Kubetend then cannot give `replicas` back to the tool that applied the
    /// object.
    async fn scale_conflict_warning(&self, pair: &Pair) -> Option<String> {
        let address = &pair.address;
        let may_have_applier = pair.scaled_object.is_none() || has_applier(&pair.managed_fields_before());
        if !address.is_scale() || pair.effect() == Effect::Unchanged || !may_have_applier {
            return None;
        }
        let may_patch = self.client.read(|session| async move { access::may_patch(&session, address).await }).await;
        (may_patch == Ok(false)).then(|| {
            format!(
                "Your role may only scale {}, so kubetend stays the manager of its replicas. If Helm 4 or a \
                 server-side apply sets them, it will need --force-conflicts.",
                address.title()
            )
        })
    }

    /// Lets `change` modify a copy of the object, and adds a step that patches in the difference.
    pub async fn patch(&self, mut plan: Plan, live: LiveObject, change: impl FnOnce(&mut Json)) -> Result<Plan> {
        let from = without_server_metadata(&live.object);
        let mut to = from.clone();
        change(&mut to);
        let step = PlannedStep::new(live.address, Some(&live.object), Operation::Patch { from, to });
        plan.add(self.preview(step, Some(live.object)).await?);
        Ok(plan)
    }
}

pub fn unsupported_kind(address: &Address, done: &str) -> Error {
    Error::invalid(format!("{} is not of a kind that can be {done}", address.title()))
}
