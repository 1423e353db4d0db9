//! The task that commits the previews of one context: it sends their writes, and then follows rollouts and drains.
//!
//! It does not depend on whoever asked for it, so a page that reloads leaves nothing half done.

use std::{borrow::Cow, sync::Arc, time::Duration};

use futures_util::{
    StreamExt,
    future::{BoxFuture, join_all},
    stream,
};
use kubetend_common::{Error, ErrorCode, Result, Status, StopReason, WatcherState};
use kubetend_connections::{
    model::ConnectionKind,
    registry::{DeferredDrop, Disruption, Job, JobStatus, Reaction, Run},
};
use kubetend_kinds::resources::{NAMESPACES, is_custom};
use parking_lot::Mutex;
use tokio::{
    sync::oneshot,
    time::{Instant, sleep},
};

use super::{
    ChangeState, Outcome, Progress, ProgressState,
    address::Address,
    client::{ChangeClient, another_cluster},
    drain::Drain,
    errors::is_refusal,
    helm::HelmCommit,
    pair::Pair,
    plan::PreviewedStep,
    previews::{CONTEXT_CHANGED, PendingPreview, void},
    records::{self, ObjectKey, RecordStore},
    send::StepSender,
    tracker::{self, Tracker},
    verify::StepVerifier,
};
use crate::policy::Policy;

const PREVIEWS_AT_A_TIME: usize = 6;
const CHECKS_AT_A_TIME: usize = 8;
/// How long after the last write a step may wait for what it needs, such as a CRD that is not served yet.
const WAIT_FOR_DEPENDENCY: Duration = Duration::from_secs(15);
const CORDON_POLL_INTERVAL: Duration = Duration::from_millis(250);

pub struct QueuedPreview {
    /// The preview's position among those of the record.
    pub position: usize,
    /// The position of its first step among the record's objects.
    pub first_object: usize,
    pub preview: PendingPreview,
}

pub struct CommitTask {
    records: Arc<RecordStore>,
    record: String,
    summary: String,
    /// The positions of its previews in the record.
    previews: Vec<usize>,
    policy: Policy,
    job_status: Arc<JobStatus>,
    /// Emptied when the task starts to run.
    queue: Mutex<Vec<QueuedPreview>>,
    /// Dropped when the last write has been sent, or the task is stopped.
    writes_done: Mutex<Option<oneshot::Sender<()>>>,
}

impl CommitTask {
    pub fn new(
        records: Arc<RecordStore>,
        record: &str,
        summary: String,
        policy: Policy,
        queue: Vec<QueuedPreview>,
        writes_done: oneshot::Sender<()>,
    ) -> Self {
        Self {
            job_status: JobStatus::new(&records.event_log),
            records,
            record: record.to_owned(),
            summary,
            previews: queue.iter().map(|queued| queued.position).collect(),
            policy,
            queue: Mutex::new(queue),
            writes_done: Mutex::new(Some(writes_done)),
        }
    }

    async fn carry_out(&self, run: Run, queue: Vec<QueuedPreview>) {
        let client = match self.connect(run, &queue).await {
            Ok(client) => client,
            Err(error) => {
                for queued in &queue {
                    self.give_up(queued, 0, error.clone());
                }
                return;
            }
        };
        self.job_status.set(Status::new(WatcherState::Live));

        let sends: Vec<_> = queue.iter().map(|queued| self.send_preview(&client, queued)).collect();
        let made: Vec<_> = stream::iter(sends).buffered(PREVIEWS_AT_A_TIME).collect().await;
        let follows: Vec<_> =
            queue.iter().zip(made).map(|(queued, made)| self.begin_following(&client, queued, &made)).collect();
        self.records.save().await.ok();
        self.finish_sending();
        join_all(follows).await;
    }

    async fn connect(&self, run: Run, queue: &[QueuedPreview]) -> Result<ChangeClient> {
        if queue.iter().any(|queued| queued.preview.voided.is_cancelled()) {
            return Err(void(CONTEXT_CHANGED));
        }
        ChangeClient::for_task(run.context_handle, self.job_status.clone(), self.policy.clone()).await
    }

    fn key(&self, queued: &QueuedPreview, step: usize) -> ObjectKey {
        ObjectKey { record: self.record.clone(), position: queued.first_object + step }
    }

    /// Records the failure of one step, and that those still waiting are not sent.
    fn give_up(&self, queued: &QueuedPreview, failed: usize, error: Error) {
        self.fail(queued, failed, Some(error));
        for step in 0..queued.preview.steps.len() {
            self.fail(queued, step, None);
        }
    }

    fn fail(&self, queued: &QueuedPreview, step: usize, error: Option<Error>) {
        self.records.update_object(&self.key(queued, step), None, |object| {
            if object.is_pending() {
                object.set_not_made(error);
            }
        });
    }

    /// Sends a preview's steps, and returns the pairs that were made. As with kubectl, a refused object does not stop
    /// the others.
    async fn send_preview(&self, client: &ChangeClient, queued: &QueuedPreview) -> Vec<Pair> {
        let mut made = Vec::new();
        if let Err(FailedStep { step, error }) = verify_all(client, &queued.preview).await {
            self.give_up(queued, step, error);
            return made;
        }
        if let Some(operation) = &queued.preview.helm {
            let commit = HelmCommit { client, records: &self.records, queued, release: self.key(queued, 0), operation };
            return commit.run().await.unwrap_or_else(|error| {
                self.give_up(queued, 0, error);
                Vec::new()
            });
        }
        let mut last_write = Instant::now();
        for (step, previewed) in queued.preview.steps.iter().enumerate() {
            let sender = StepSender { client, records: &self.records, key: self.key(queued, step), previewed };
            let is_in_new_namespace = made.iter().any(|pair| creates_namespace_of(pair, &previewed.step.address));
            match send_when_possible(sender, is_in_new_namespace, last_write + WAIT_FOR_DEPENDENCY).await {
                Ok(pair) => {
                    made.extend(pair);
                    last_write = Instant::now();
                }
                Err(error) if is_refusal(&error) && !previewed.step.is_prerequisite => {
                    self.fail(queued, step, Some(error))
                }
                Err(error) => {
                    self.give_up(queued, step, error);
                    break;
                }
            }
        }
        made
    }

    /// Records the first progress at once, and returns the future that follows it to its end.
    fn begin_following<'a>(
        &'a self,
        client: &'a ChangeClient,
        queued: &'a QueuedPreview,
        made: &[Pair],
    ) -> BoxFuture<'a, ()> {
        let cordon = self.key(queued, 0);
        let may_be_cordoned = self.records.object(&cordon).is_some_and(|it| it.outcome != Outcome::NotMade);
        let drain = queued.preview.drain.as_ref().filter(|_| may_be_cordoned);
        let trackers: Vec<_> = made.iter().filter_map(Tracker::of).collect();
        let last = Mutex::new(None);
        let report = move |progress: Progress| {
            let previous = last.lock().replace(progress.clone());
            if previous.as_ref() == Some(&progress) {
                return;
            }
            if !progress.state.is_in_progress() {
                let message = format!("{}: {}", queued.preview.summary, progress.state.word());
                self.records.event_log.record(Some(&client.context), message);
            }
            self.records.update_preview(&self.record, queued.position, |preview| {
                if !progress.state.is_in_progress() {
                    preview.drain = None;
                }
                if preview.is_running {
                    preview.progress = Some(progress);
                }
            });
        };
        if let Some(drain) = drain {
            report(Progress::new(ProgressState::Running, "Looking for its pods", 0, 0));
            return Box::pin(self.drain_once_cordoned(client, cordon, drain, report));
        }
        if let Some(progress) = tracker::sum(&trackers) {
            report(progress);
        }
        Box::pin(tracker::follow(client, trackers, report))
    }

    /// If the cordon got no answer, the drain waits for its outcome.
    async fn drain_once_cordoned(
        &self,
        client: &ChangeClient,
        cordon: ObjectKey,
        drain: &Drain,
        report: impl Fn(Progress),
    ) {
        while self.records.object(&cordon).is_some_and(|it| it.deadline.is_some()) {
            report(Progress::new(ProgressState::Held, "Checking whether the node was cordoned", 0, 0));
            sleep(CORDON_POLL_INTERVAL).await;
        }
        if self.records.object(&cordon).is_some_and(|it| it.outcome == Outcome::NotMade) {
            return report(Progress::no_evictions());
        }
        drain.run(client, report).await;
    }

    /// Wakes the caller, and logs each preview's result. The log omits the server's messages, which may quote an
    /// object.
    fn finish_sending(&self) {
        let Some(_wakes_the_caller_when_dropped) = self.writes_done.lock().take() else { return };
        self.records.has_follow_ups.notify_one();
        let Ok(record) = self.records.get(&self.record) else { return };
        for &index in &self.previews {
            let objects = record.objects_of(index);
            let state = records::state(objects.clone());
            let lead = match state {
                ChangeState::Unknown => "outcome unknown",
                ChangeState::Failed => "change failed",
                _ => "change made",
            };
            let preview = &record.previews[index];
            let mut lines = vec![format!("{lead}: {}", preview.summary)];
            lines.extend(preview.command.clone());
            if state != ChangeState::Made && objects.clone().count() > 1 {
                lines.push(records::tally(objects));
            }
            self.records.event_log.record(Some(&preview.context), lines.join("\n"));
        }
    }
}

struct FailedStep {
    /// The step's position in its preview.
    step: usize,
    error: Error,
}

/// Checks every step before the first is sent.
async fn verify_all(client: &ChangeClient, preview: &PendingPreview) -> Result<(), FailedStep> {
    if !client.cluster.is_same(&preview.cluster) {
        return Err(FailedStep { step: 0, error: another_cluster(&client.context) });
    }
    // A single step is checked when it is sent, and Helm's steps before Helm is run.
    if preview.steps.len() == 1 || preview.helm.is_some() {
        return Ok(());
    }
    let checked = preview.steps.iter().enumerate().filter(|(_, previewed)| previewed.has_dry_run);
    let checks: Vec<_> = checked.map(|(step, previewed)| verify_one(client, step, previewed)).collect();
    let mut checks = stream::iter(checks).buffered(CHECKS_AT_A_TIME);
    while let Some(check) = checks.next().await {
        check?;
    }
    Ok(())
}

async fn verify_one(client: &ChangeClient, step: usize, previewed: &PreviewedStep) -> Result<(), FailedStep> {
    let found = client.find(&previewed.step.address).await.map_err(|error| FailedStep { step, error })?;
    StepVerifier::new(client, previewed).verify(found).await.map_err(|error| FailedStep { step, error })?;
    Ok(())
}

fn creates_namespace_of(pair: &Pair, object: &Address) -> bool {
    pair.before.is_none() && pair.address.is(&[NAMESPACES]) && object.namespace.as_ref() == Some(&pair.address.name)
}

/// Sends a step. One that had no dry run is retried until `deadline`, because the server needs a moment to serve a new
/// CRD, and its admission to see a new class or service account.
async fn send_when_possible(
    sender: StepSender<'_>,
    is_in_new_namespace: bool,
    deadline: Instant,
) -> Result<Option<Pair>> {
    let address = &sender.previewed.step.address;
    let may_be_early = |error: &Error| match error.code {
        ErrorCode::NotFound | ErrorCode::Forbidden => true,
        ErrorCode::InvalidArgument => is_custom(&address.kind.resource),
        _ => false,
    };
    let mut previewed = Cow::Borrowed(sender.previewed);
    loop {
        let error = match (StepSender { previewed: &previewed, key: sender.key.clone(), ..sender }).send().await {
            Err(error) if !previewed.has_dry_run && Instant::now() < deadline => error,
            outcome => return outcome,
        };
        if is_in_new_namespace && error.code == ErrorCode::Conflict {
            // Controllers fill a new namespace at once, as with the ServiceAccount `default`.
            previewed.to_mut().set_existing(sender.client.find(address).await?);
        } else if !may_be_early(&error) {
            return Err(error);
        }
        sleep(Duration::from_millis(200)).await;
    }
}

impl Job for CommitTask {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Task
    }

    fn describe(&self) -> String {
        self.summary.clone()
    }

    fn state(&self) -> WatcherState {
        self.job_status.state()
    }

    fn logs_own_events(&self) -> bool {
        true
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        Reaction::for_task(disruption)
    }

    fn run(self: Arc<Self>, run: Run) -> BoxFuture<'static, ()> {
        let queue = std::mem::take(&mut *self.queue.lock());
        Box::pin(async move { self.carry_out(run, queue).await })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        let why = match status.stop_reason {
            Some(StopReason::User) => "it was stopped by hand",
            Some(StopReason::ContextChanged) => "its context was pointed at another cluster",
            Some(StopReason::ContextRemoved) => "its context was removed or renamed",
            Some(StopReason::Shutdown) => "Kubetend was closed",
            _ => "it was stopped",
        };
        for &preview in &self.previews {
            self.records.end_preview(&self.record, preview, why);
        }
        self.finish_sending();
        self.job_status.set(status);
        DeferredDrop::default()
    }
}
