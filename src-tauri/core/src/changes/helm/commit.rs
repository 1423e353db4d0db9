//! Commits a previewed Helm change: checks that its preview still holds, runs Helm, and records the result.

use std::sync::Arc;

use kubetend_common::{Error, Result};
use kubetend_kinds::{helm::is_kept, resources::WORKLOADS, untyped::meta};

use super::{
    HelmAction, HelmOperation, HelmRun,
    journal::{HelmJournal, PreviewedObject},
    plan::{check_not_running, mark_failed_request},
    predict::PredictedPair,
    program::shorten,
    storage::{History, RevisionLabels},
    upgrade::render,
};
use crate::changes::{
    Effect, Outcome, Progress, ProgressState,
    address::Address,
    client::ChangeClient,
    commit::QueuedPreview,
    effects,
    errors::is_answer_lost,
    pair::Pair,
    plan::PreviewedStep,
    records::{ObjectKey, RecordStore},
    related::read_related,
    step::changed_meanwhile,
    verify::loses_more,
};

pub struct HelmCommit<'a> {
    pub client: &'a ChangeClient,
    pub records: &'a Arc<RecordStore>,
    pub queued: &'a QueuedPreview,
    /// The record of the release itself. Those of its objects follow it.
    pub release: ObjectKey,
    pub operation: &'a HelmOperation,
}

impl HelmCommit<'_> {
    /// Returns the pairs of the workloads that Helm has changed. After an error, the caller records that the release
    /// and its waiting objects were not changed.
    pub async fn run(&self) -> Result<Vec<Pair>> {
        let previewed = &self.operation.history;
        check_not_running(
            self.records,
            self.client,
            &Address::of_helm_release(&previewed.namespace, &previewed.name)?,
        )?;
        let history = History::read(self.client, &previewed.namespace, &previewed.name).await?;
        if history.newest != previewed.newest {
            let state = format!("revision {} is {} now", history.newest.number, history.newest.status);
            return Err(Error::conflict(format!("the release was changed after the preview: {state}")));
        }
        match &self.operation.action {
            HelmAction::MarkFailed => self.mark_failed().await.map(|()| Vec::new()),
            HelmAction::Run(run) => self.run_helm(run).await,
        }
    }

    /// Returns the steps of the release's objects, each with the key of its record.
    fn object_steps(&self) -> impl Iterator<Item = (ObjectKey, &PreviewedStep)> {
        let key = |index| ObjectKey { position: self.release.position + index, ..self.release.clone() };
        self.queued.preview.steps.iter().enumerate().skip(1).map(move |(index, step)| (key(index), step))
    }

    async fn record_sending(&self) -> Result<()> {
        self.records.update_object(&self.release, None, |object| object.outcome = Outcome::Sending);
        self.records.save().await
    }

    fn record_made(&self) {
        self.records.update_object(&self.release, None, |object| {
            // Clear the warning about a running hook.
            object.warning = None;
            object.set_made(object.effect);
        });
    }

    async fn mark_failed(&self) -> Result<()> {
        let history = &self.operation.history;
        let stored = history.load(self.client, &history.newest).await?;
        if RevisionLabels::of(&stored.storage_object) != history.newest {
            return Err(Error::conflict("the release was changed after the preview"));
        }
        self.record_sending().await?;
        match self.client.send(&mark_failed_request(&stored)?).await {
            Ok(_) => self.record_made(),
            Err(error) if is_answer_lost(&error) => {
                self.records.update_object(&self.release, None, |object| {
                    object.set_unknown(&error.message);
                    object.set_unknown_for_good("its history shows its status");
                });
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn run_helm(&self, run: &HelmRun) -> Result<Vec<Pair>> {
        self.verify(run).await.map_err(|error| run.redactor.error(error))?;
        let journal = Arc::new(self.journal(run)?);
        self.record_sending().await?;
        journal.report("Running helm".into());
        let outcome = run.program.run(self.client, &self.operation.history, &run.invocation, journal).await;
        if let Err(error) = outcome {
            let state = self.describe_state().await;
            self.set_progress(Some(Progress::new(ProgressState::Failed, &state, 0, 0)));
            let explain =
                |message: String| format!("{}. {state}", shorten(&run.redactor.text(&message)).trim_end_matches('.'));
            return Err(error.map_message(explain));
        }
        self.set_progress(None);
        for (key, _) in self.object_steps() {
            self.records.update_object(&key, None, |object| {
                // Helm sends no patch for an object that is as it should be.
                if object.outcome == Outcome::Waiting {
                    object.warning = (object.effect != Effect::Unchanged).then(|| "Helm left it as it was.".into());
                    object.set_made(Effect::Unchanged);
                }
            });
        }
        self.record_made();
        Ok(self.changed_workloads().await)
    }

    fn set_progress(&self, progress: Option<Progress>) {
        self.records.update_preview(&self.release.record, self.queued.position, |preview| preview.progress = progress);
    }

    /// Fails if Helm would now do or lose more than the preview said.
    async fn verify(&self, run: &HelmRun) -> Result<()> {
        if let Some(rendering) = &run.rendering {
            let again =
                render(&run.program, self.client, &self.operation.history, run.invocation.clone(), &run.redactor);
            if !rendering.matches(&again.await?)? {
                return Err(Error::conflict("the chart renders other objects than it did for the preview"));
            }
        }
        for PredictedPair { pair, has_dry_run } in run.change.predict(self.client, &run.hooks).await?.pairs {
            let mut steps = self.object_steps().map(|(_, step)| step);
            let previewed = steps.find(|it| it.pair.address.is_same_object(&pair.address));
            let Some(previewed) = previewed.filter(|it| uid(&it.pair) == uid(&pair)) else {
                return Err(changed_meanwhile(&pair, Vec::new()));
            };
            let unpreviewed = previewed.pair.unpreviewed_fields(&pair);
            if has_dry_run && previewed.has_dry_run && !unpreviewed.is_empty() {
                return Err(changed_meanwhile(&pair, unpreviewed));
            }
            let losses = effects::losses(&pair, &read_related(self.client, &pair).await?);
            if let Some(new) = losses.iter().find(|loss| loss.needs_name && !previewed.losses.contains(loss)) {
                return Err(loses_more(&pair, new));
            }
        }
        Ok(())
    }

    fn journal(&self, run: &HelmRun) -> Result<HelmJournal> {
        let history = &self.operation.history;
        let object = |(key, step): (ObjectKey, &PreviewedStep)| PreviewedObject {
            address: step.pair.address.clone(),
            key,
            effect: step.effect(),
        };
        Ok(HelmJournal {
            records: self.records.clone(),
            release: self.release.clone(),
            preview: self.queued.position,
            cluster: self.client.cluster.clone(),
            objects: self.object_steps().map(object).collect(),
            hooks: run.hooks.iter().map(|hook| (hook.address.clone(), hook.event.clone())).collect(),
            deletable: run.change.old.iter().filter(|old| !is_kept(&old.json)).map(|old| old.address.clone()).collect(),
            storage: Address::new(history.storage_kind.clone(), &history.namespace, &history.storage_prefix())?,
            has_unstable_names: run.rendering.as_ref().is_some_and(|rendering| rendering.has_unstable_names),
            started: Default::default(),
        })
    }

    /// Says in what state a failed or killed Helm has left the release.
    async fn describe_state(&self) -> String {
        let previewed = &self.operation.history;
        match History::read(self.client, &previewed.namespace, &previewed.name).await {
            Ok(history) if history.newest == previewed.newest => "The release is as it was".into(),
            Ok(history) => format!("Revision {} is left {}", history.newest.number, history.newest.status),
            Err(error) => format!("The state of the release cannot be read: {error}"),
        }
    }

    /// Reads each workload again, since Helm's own write may differ from the dry run in its generated values.
    async fn changed_workloads(&self) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for (_, step) in self.object_steps().filter(|(_, it)| it.pair.address.is(&WORKLOADS) && it.pair.after.is_some())
        {
            if step.effect() != Effect::Unchanged
                && let Ok(after @ Some(_)) = self.client.find(&step.pair.address).await
            {
                pairs.push(Pair { after, ..step.pair.clone() });
            }
        }
        pairs
    }
}

fn uid(pair: &Pair) -> Option<&str> {
    pair.before.as_ref().map(|object| meta(object, "uid"))
}
