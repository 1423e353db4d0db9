//! Plans a rollback, an uninstall and the marking of a pending revision, and what all runs of Helm share.

use kubetend_common::{Error, ErrorCode, Result, text::count};
use kubetend_kinds::{builtin::secret::is_secret, effects::may_hold_data, untyped::set};
use serde_json::{Value as Json, json};

use super::{
    HelmAction, HelmOperation, HelmRollback, HelmRun, ReleaseRef,
    manifest::{self, Hook},
    predict::{ApplyMethod, ManifestChange, PredictedPair},
    program::Invocation,
    storage::{History, RevisionLabels, StoredRevision},
};
use crate::{
    changes::{
        Consequence, ConsequenceKind, Outcome,
        address::Address,
        client::{ChangeClient, Request},
        command_line::Tool,
        effects::Loss,
        pair::Pair,
        plan::{Plan, PreviewedStep},
        planner::Planner,
        records::{ObjectRecord, RecordStore},
        secret::{CHANGED, HIDDEN, Redactor},
        step::{Operation, PlannedStep},
    },
    helm_record::ReleaseRecord,
};

/// Helm's default for `--history-max`.
const MAX_HISTORY: usize = 10;

/// A release that a change is about, as it has just been read.
pub struct LiveRelease {
    pub address: Address,
    pub history: History,
}

/// One side of the release's own diff.
pub struct RevisionSummary<'a> {
    pub number: u64,
    pub status: &'a str,
    pub record: &'a ReleaseRecord,
}

impl LiveRelease {
    pub async fn read(planner: &Planner, release: &ReleaseRef) -> Result<Self> {
        let namespace = release.namespace.as_deref().filter(|it| !it.is_empty()).unwrap_or(&planner.default_namespace);
        let address = Address::of_helm_release(namespace, &release.name)?;
        let is_valid = |it: char| it.is_ascii_alphanumeric() || "-.".contains(it);
        if !release.name.chars().all(is_valid) {
            return Err(Error::invalid("the name of a Helm release has only letters, digits, \"-\" and \".\""));
        }
        planner.check_scope(&address)?;
        check_not_running(&planner.records, &planner.client, &address)?;
        Ok(Self { history: History::read(&planner.client, namespace, &release.name).await?, address })
    }

    pub async fn record(&self, planner: &Planner, revision: &RevisionLabels) -> Result<ReleaseRecord> {
        self.history.load(&planner.client, revision).await?.record.to_record()
    }

    /// Starts a plan whose first step is the release itself. `after` is `None` if the release is removed.
    pub fn start_plan(
        &self,
        summary: String,
        before: RevisionSummary<'_>,
        after: Option<RevisionSummary<'_>>,
        reveal: bool,
    ) -> Result<Plan> {
        let mut plan = Plan::new(summary, Vec::new());
        plan.tool = Tool::Helm;
        plan.reveal = reveal;
        let history_loss = after.is_none().then(|| Loss {
            message: format!("The history of {} is deleted, with its values.", self.address.title()),
            needs_name: true,
            prevents_undo: true,
        });
        let after = after.map(|after| after.to_json(Some(before.record), reveal)).transpose()?;
        plan.add(PreviewedStep {
            step: PlannedStep::new(self.address.clone(), None, Operation::ByHelm),
            pair: Pair::new(self.address.clone(), Some(before.to_json(None, reveal)?), after),
            has_dry_run: true,
            losses: Vec::from_iter(history_loss),
            warnings: Vec::new(),
            undoes: None,
            debugged_node: None,
        });
        Ok(plan)
    }

    /// Adds the objects and the hooks of a run of Helm to the plan.
    pub async fn finish_plan(self, planner: &Planner, mut plan: Plan, run: HelmRun) -> Result<Plan> {
        // Helm's loan reads every namespace.
        planner.client.policy.check_scope(&planner.client.context, None)?;
        let prediction = run.change.predict(&planner.client, &run.hooks).await;
        let prediction = prediction.map_err(|error| run.redactor.error(error))?;
        let deleted = prediction.pairs.iter().filter(|it| it.pair.after.is_none()).count();
        if deleted > 0 && run.change.new.is_some() {
            plan.warn(format!("Helm deletes {} that the new revision does not have.", count(deleted, "object")));
        }
        for PredictedPair { pair, has_dry_run } in prediction.pairs {
            let step = PlannedStep::new(pair.address.clone(), pair.before.as_ref(), Operation::ByHelm);
            plan.add(planner.assess(step, pair, has_dry_run).await?);
        }
        for hook in &run.hooks {
            add_hook(planner, &mut plan, hook).await?;
        }
        for address in prediction.kept {
            let note = "its resource policy is keep";
            plan.consequences.push(Consequence::new(ConsequenceKind::Kept, address.title(), note));
        }
        if self.history.newest.is_pending() {
            plan.warn(self.pending_warning());
        }
        let dropped = (self.history.revisions().count() + 1).saturating_sub(MAX_HISTORY);
        if dropped > 0 && run.change.new.is_some() {
            let dropped = count(dropped, "oldest revision");
            plan.warn(format!("Helm keeps {MAX_HISTORY} revisions by default, so it deletes the {dropped}."));
        }
        let Invocation { options, operands, .. } = &run.invocation;
        let namespace = format!("--namespace={}", self.history.namespace);
        plan.arguments = [&[namespace][..], options, operands].concat();
        plan.helm = Some(HelmOperation { history: self.history, action: HelmAction::Run(Box::new(run)) });
        Ok(plan)
    }

    fn pending_warning(&self) -> String {
        let RevisionLabels { number, status, .. } = &self.history.newest;
        format!("Revision {number} is {status}. Make sure that no helm is still working on it, as in a pipeline.")
    }
}

impl<'a> RevisionSummary<'a> {
    pub fn of(labels: &'a RevisionLabels, record: &'a ReleaseRecord) -> Self {
        Self { number: labels.number, status: &labels.status, record }
    }

    /// Without `reveal`, it says only whether the values differ from those of `earlier`.
    fn to_json(&self, earlier: Option<&ReleaseRecord>, reveal: bool) -> Result<Json> {
        let state = format!("{} ({})", self.number, self.status);
        let mut json = json!({ "revision": state, "chart": self.record.chart_title() });
        let values = self.record.values()?;
        let has_changed = earlier.map(ReleaseRecord::values).transpose()?.is_some_and(|old| old != values);
        let hidden = if has_changed { CHANGED } else { HIDDEN };
        set(&mut json, &["values"], if reveal { values } else { Some(hidden.into()) });
        Ok(json)
    }
}

/// Fails while a Kubetend runs Helm on the release. That run would overwrite what a second change does.
pub fn check_not_running(records: &RecordStore, client: &ChangeClient, release: &Address) -> Result<()> {
    records.refresh();
    let running = records.filter_map(|record| {
        let is_running = |object: &&ObjectRecord| {
            let preview = &record.previews[object.preview];
            let is_release = object.address.is_same_object(release) && preview.cluster.is_same(&client.cluster);
            is_release && preview.is_running && object.outcome == Outcome::Sending
        };
        Some(record.previews[record.objects.iter().find(is_running)?.preview].summary.clone())
    });
    match running.first() {
        Some(summary) => {
            Err(Error::conflict(format!("\"{summary}\" is still running; wait for it, or stop it under Changes")))
        }
        None => Ok(()),
    }
}

/// A hook that replaces an object with data in it loses that data.
async fn add_hook(planner: &Planner, plan: &mut Plan, hook: &Hook) -> Result<()> {
    planner.check_scope(&hook.address)?;
    plan.consequences.push(Consequence::new(ConsequenceKind::Hook, hook.address.title(), &hook.event));
    if hook.replaces_existing
        && may_hold_data(&hook.address.kind.resource)
        && let Some(existing) = planner.client.find(&hook.address).await?
    {
        let step = PlannedStep::new(hook.address.clone(), Some(&existing), Operation::ByHelm);
        let pair = Pair::new(hook.address.clone(), Some(existing), None);
        plan.add_release_losses(planner.assess(step, pair, false).await?.losses);
    }
    Ok(())
}

pub async fn apply_method(planner: &Planner, record: &ReleaseRecord, force: Option<bool>) -> Result<ApplyMethod> {
    let is_server_side = planner.helm.can_apply_server_side().await? && record.is_applied_server_side();
    Ok(if is_server_side { ApplyMethod::ServerSide { force: force == Some(true) } } else { ApplyMethod::ClientSide })
}

/// Returns what hides the values and the Secrets of the records in a message, and any strings in `more`.
pub fn redactor(release: &Address, records: &[&ReleaseRecord], more: Json) -> Result<Redactor> {
    let mut secrets = vec![more];
    for record in records {
        secrets.extend(record.values()?);
        secrets.extend(
            record
                .objects()?
                .into_iter()
                .filter(is_secret)
                .flat_map(|mut it| [it["data"].take(), it["stringData"].take()]),
        );
    }
    Ok(Redactor::of_all_strings(release, &secrets))
}

pub async fn plan_rollback(planner: &Planner, rollback: HelmRollback) -> Result<Plan> {
    let client = &planner.client;
    let release = LiveRelease::read(planner, &rollback.release).await?;
    let LiveRelease { address, history } = &release;
    let number = rollback.revision.filter(|it| *it != 0).unwrap_or(history.newest.number.saturating_sub(1));
    let Some(target) = history.revisions().find(|revision| revision.number == number) else {
        let missing = if number == 0 { "earlier revision".into() } else { format!("revision {number}") };
        return Err(Error::new(ErrorCode::NotFound, format!("{} has no {missing}", address.title())));
    };
    let old = release.record(planner, &history.newest).await?;
    let new = release.record(planner, target).await?;

    let summary = format!("roll {} back to revision {number}", address.title());
    let after = RevisionSummary { number: history.next_number(), status: "deployed", record: &new };
    let before = RevisionSummary::of(&history.newest, &old);
    let mut plan = release.start_plan(summary, before, Some(after), rollback.reveal == Some(true))?;
    if target.status == "failed" || target.is_pending() {
        plan.warn(format!("Revision {number} was never deployed: it is {}.", target.status));
    }
    let method = apply_method(planner, &new, rollback.force).await?;
    let run = HelmRun {
        program: planner.helm.clone(),
        invocation: Invocation {
            options: ["rollback".into()].into_iter().chain(method.flag()).collect(),
            operands: vec![history.name.clone(), number.to_string()],
            ..Invocation::default()
        },
        change: ManifestChange {
            release: address.clone(),
            old: manifest::objects(client, &old, &history.namespace).await?,
            new: Some(manifest::objects(client, &new, &history.namespace).await?),
            method,
        },
        hooks: manifest::hooks(client, &new, &history.namespace, "rollback").await?,
        rendering: None,
        redactor: redactor(address, &[&old, &new], Json::Null)?,
    };
    check_no_adoption(planner, &run.change).await?;
    release.finish_plan(planner, plan, run).await
}

/// In a rollback, an older Helm fails half-way at an object that exists, but is not in the newest revision.
async fn check_no_adoption(planner: &Planner, change: &ManifestChange) -> Result<()> {
    for object in change.new_objects().iter().filter(|object| change.old_manifest(&object.address).is_none()) {
        if planner.client.find(&object.address).await?.is_some() && !planner.helm.can_adopt_in_rollback().await? {
            return Err(Error::conflict(format!(
                "Helm would fail at {}, which exists but is not in the newest revision; use Helm 4.2 or later, or \
                 upgrade with the earlier chart and values",
                object.address.title()
            )));
        }
    }
    Ok(())
}

pub async fn plan_uninstall(planner: &Planner, release_ref: &ReleaseRef) -> Result<Plan> {
    let client = &planner.client;
    planner.helm.version().await?;
    let release = LiveRelease::read(planner, release_ref).await?;
    let LiveRelease { address, history } = &release;
    let record = release.record(planner, &history.newest).await?;
    let before = RevisionSummary::of(&history.newest, &record);
    let plan = release.start_plan(format!("uninstall {}", address.title()), before, None, false)?;

    // Of a release that was uninstalled with --keep-history, Helm deletes only that history.
    let record = if history.newest.status == "uninstalled" { ReleaseRecord::default() } else { record };
    let run = HelmRun {
        program: planner.helm.clone(),
        invocation: Invocation {
            options: vec!["uninstall".into()],
            operands: vec![history.name.clone()],
            ..Invocation::default()
        },
        change: ManifestChange {
            release: address.clone(),
            old: manifest::objects(client, &record, &history.namespace).await?,
            new: None,
            method: ApplyMethod::ClientSide,
        },
        hooks: manifest::hooks(client, &record, &history.namespace, "delete").await?,
        rendering: None,
        redactor: redactor(address, &[&record], Json::Null)?,
    };
    release.finish_plan(planner, plan, run).await
}

pub async fn plan_mark_failed(planner: &Planner, release_ref: &ReleaseRef) -> Result<Plan> {
    let release = LiveRelease::read(planner, release_ref).await?;
    let title = release.address.title();
    let newest = &release.history.newest;
    if !newest.is_pending() {
        return Err(Error::conflict(format!("{title} is {}, not pending", newest.status)));
    }
    let stored = release.history.load(&planner.client, newest).await?;
    planner.client.dry_run(&mark_failed_request(&stored)?).await?;
    let record = stored.record.to_record()?;
    let summary = format!("mark revision {} of {title} as failed", newest.number);
    let after = RevisionSummary { number: newest.number, status: "failed", record: &record };
    let mut plan = release.start_plan(summary, RevisionSummary::of(newest, &record), Some(after), false)?;
    plan.warn(release.pending_warning());
    plan.warn("Its objects stay as they are, perhaps half changed. Roll back or upgrade next.".into());
    plan.helm = Some(HelmOperation { history: release.history, action: HelmAction::MarkFailed });
    Ok(plan)
}

pub fn mark_failed_request(stored: &StoredRevision) -> Result<Request> {
    stored.set_status_request("failed", Some("Marked by Kubetend as failed"))
}
