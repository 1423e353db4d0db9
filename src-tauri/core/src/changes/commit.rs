//! One context's share of a commit, as a task of the registry: its writes, and then its rollouts and drains.
//!
//! It does not depend on whoever asked for it, so a page that reloads leaves nothing half done.

use std::{sync::Arc, time::Duration};

use futures_util::{
    StreamExt,
    future::{BoxFuture, join_all},
    stream,
};
use parking_lot::Mutex;
use tokio::{
    sync::oneshot,
    time::{Instant, sleep},
};

use super::{
    ChangeState, Progress, ProgressState,
    client::{Client, another_cluster, is_refusal},
    pair::Pair,
    plan::Previewed,
    previews::{CONTEXT_CHANGED, Prepared, void},
    record::{self, Key},
    records::Records,
    rollout::{self, Rollout},
    send::Sender,
    verify::Verifier,
};
use crate::{
    model::{ConnectionKind, Error, ErrorCode, Result, Status, StopReason, WatcherState},
    policy::Policy,
    registry::{Job, Leftovers, Reaction, Run, Upset, Vitals},
};

const PARTS_AT_A_TIME: usize = 6;
const CHECKS_AT_A_TIME: usize = 8;
/// How long after the last write a step may wait for what it needs, such as a CRD that is not served yet.
const WAIT_FOR_DEPENDENCY: Duration = Duration::from_secs(15);

/// One preview of the commit.
pub struct Work {
    pub part: usize,
    /// The position of its first step among the record's entries.
    pub first_entry: usize,
    pub prepared: Prepared,
}

pub struct Commit {
    records: Arc<Records>,
    record: String,
    summary: String,
    parts: Vec<usize>,
    policy: Policy,
    vitals: Arc<Vitals>,
    /// Taken by its one run.
    work: Mutex<Vec<Work>>,
    /// Dropped once nothing more is sent, whether the run or a stop comes to that first.
    sending: Mutex<Option<oneshot::Sender<()>>>,
}

impl Commit {
    pub fn new(
        records: Arc<Records>,
        record: &str,
        summary: String,
        policy: Policy,
        work: Vec<Work>,
        sending: oneshot::Sender<()>,
    ) -> Self {
        Self {
            vitals: Vitals::new(&records.event_log),
            records,
            record: record.to_owned(),
            summary,
            parts: work.iter().map(|work| work.part).collect(),
            policy,
            work: Mutex::new(work),
            sending: Mutex::new(Some(sending)),
        }
    }

    async fn carry_out(&self, run: Run, all: Vec<Work>) {
        let connected = if all.iter().any(|work| work.prepared.voided.is_cancelled()) {
            Err(void(CONTEXT_CHANGED))
        } else {
            Client::for_task(run.tether, self.vitals.clone(), self.policy.clone()).await
        };
        let client = match connected {
            Ok(client) => client,
            Err(error) => return all.iter().for_each(|work| self.give_up(work, 0, error.clone())),
        };
        self.vitals.set(Status::new(WatcherState::Live));

        let sends: Vec<_> = all.iter().map(|work| self.send_part(&client, work)).collect();
        let made: Vec<_> = stream::iter(sends).buffered(PARTS_AT_A_TIME).collect().await;
        let follows: Vec<_> =
            all.iter().zip(made).map(|(work, made)| self.begin_following(&client, work, &made)).collect();
        self.records.save().await.ok();
        self.finish_sending();
        join_all(follows).await;
    }

    fn key(&self, work: &Work, step: usize) -> Key {
        Key { record: self.record.clone(), position: work.first_entry + step }
    }

    /// Records the failure of one step, and that those still waiting are not sent.
    fn give_up(&self, work: &Work, failed: usize, error: Error) {
        self.fail(work, failed, Some(error));
        (0..work.prepared.steps.len()).for_each(|step| self.fail(work, step, None));
    }

    fn fail(&self, work: &Work, step: usize, error: Option<Error>) {
        self.records.update_entry(&self.key(work, step), None, |entry| {
            if entry.is_pending() {
                entry.set_not_made(error);
            }
        });
    }

    /// Returns the pairs that were made. As with kubectl, an object that is refused does not hold up the others.
    async fn send_part(&self, client: &Client, work: &Work) -> Vec<Pair> {
        let mut made = Vec::new();
        if let Err((step, error)) = verify_all(client, &work.prepared).await {
            self.give_up(work, step, error);
            return made;
        }
        let mut last_write = Instant::now();
        for (step, previewed) in work.prepared.steps.iter().enumerate() {
            let sender = Sender { client, records: &self.records, key: self.key(work, step), previewed };
            match send_when_possible(&sender, last_write + WAIT_FOR_DEPENDENCY).await {
                Ok(pair) => {
                    made.extend(pair);
                    last_write = Instant::now();
                }
                Err(error) if is_refusal(&error) => self.fail(work, step, Some(error)),
                Err(error) => {
                    self.give_up(work, step, error);
                    break;
                }
            }
        }
        made
    }

    /// Records the first progress at once, and returns the future that follows it to its end.
    fn begin_following<'a>(&'a self, client: &'a Client, work: &'a Work, made: &[Pair]) -> BoxFuture<'a, ()> {
        let drain = work.prepared.drain.as_ref().filter(|_| !made.is_empty());
        let rollouts: Vec<_> = made.iter().filter_map(Rollout::of).collect();
        let last = Mutex::new(None);
        let report = move |progress: Progress| {
            if last.lock().replace(progress.clone()).as_ref() == Some(&progress) {
                return;
            }
            if !progress.state.goes_on() {
                let message = format!("{}: {}", work.prepared.summary, progress.state.word());
                self.records.event_log.record(Some(&client.context), message);
            }
            self.records.update_part(&self.record, work.part, |part| {
                if !progress.state.goes_on() {
                    part.drain = None;
                }
                if part.is_running {
                    part.progress = Some(progress);
                }
            });
        };
        if let Some(drain) = drain {
            report(Progress::new(ProgressState::Running, "Looking for its pods", 0, 0));
            return Box::pin(drain.run(client, report));
        }
        rollout::sum(&rollouts).into_iter().for_each(&report);
        Box::pin(rollout::follow(client, rollouts, report))
    }

    /// Writes the history, which holds none of the server's words: they may quote an object.
    fn finish_sending(&self) {
        let Some(_answers_when_dropped) = self.sending.lock().take() else { return };
        self.records.has_unsettled.notify_one();
        let Ok(record) = self.records.get(&self.record) else { return };
        for &index in &self.parts {
            let entries = record.entries_of(index);
            let state = record::state(entries.clone());
            let lead = match state {
                ChangeState::Unknown => "outcome unknown",
                ChangeState::Failed => "change failed",
                _ => "change made",
            };
            let part = &record.parts[index];
            let mut lines = vec![format!("{lead}: {}", part.summary)];
            lines.extend(part.command.clone());
            if state != ChangeState::Made && entries.clone().count() > 1 {
                lines.push(record::tally(entries));
            }
            self.records.event_log.record(Some(&part.context), lines.join("\n"));
        }
    }
}

/// So that one object whose pair no longer holds keeps all from being changed. An error comes with its step.
async fn verify_all(client: &Client, prepared: &Prepared) -> Result<(), (usize, Error)> {
    if !client.cluster.is_same(&prepared.cluster) {
        return Err((0, another_cluster(&client.context)));
    }
    if prepared.steps.len() == 1 {
        return Ok(());
    }
    let checked = prepared.steps.iter().enumerate().filter(|(_, previewed)| previewed.is_checked);
    let checks: Vec<_> = checked.map(|(step, previewed)| verify_one(client, step, previewed)).collect();
    let mut checks = stream::iter(checks).buffered(CHECKS_AT_A_TIME);
    while let Some(check) = checks.next().await {
        check?;
    }
    Ok(())
}

async fn verify_one(client: &Client, step: usize, previewed: &Previewed) -> Result<(), (usize, Error)> {
    let found = client.find(&previewed.step.address).await.map_err(|error| (step, error))?;
    Verifier::new(client, previewed).verify(found).await.map_err(|error| (step, error))?;
    Ok(())
}

/// The server needs a moment to serve a new CRD, and its admission to see a new class or service account.
async fn send_when_possible(sender: &Sender<'_>, deadline: Instant) -> Result<Option<Pair>> {
    let previewed = sender.previewed;
    let may_be_early = |error: &Error| match error.code {
        ErrorCode::NotFound | ErrorCode::Forbidden => true,
        ErrorCode::InvalidArgument => previewed.step.address.is_custom(),
        _ => false,
    };
    loop {
        match sender.send().await {
            Err(error) if !previewed.is_checked && may_be_early(&error) && Instant::now() < deadline => {
                sleep(Duration::from_millis(200)).await;
            }
            outcome => return outcome,
        }
    }
}

impl Job for Commit {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Task
    }

    fn describe(&self) -> String {
        self.summary.clone()
    }

    fn state(&self) -> WatcherState {
        self.vitals.state()
    }

    fn writes_its_own_history(&self) -> bool {
        true
    }

    fn react(&self, upset: Upset) -> Reaction {
        Reaction::of_a_task(upset)
    }

    fn run(self: Arc<Self>, run: Run) -> BoxFuture<'static, ()> {
        let work = std::mem::take(&mut *self.work.lock());
        Box::pin(async move { self.carry_out(run, work).await })
    }

    fn stop(&self, status: Status) -> Leftovers {
        let why = match status.stop_reason {
            Some(StopReason::User) => "it was stopped by hand",
            Some(StopReason::ContextChanged) => "its context was pointed at another cluster",
            Some(StopReason::ContextRemoved) => "its context was removed or renamed",
            Some(StopReason::Shutdown) => "Kubetend was closed",
            _ => "it was stopped",
        };
        for &part in &self.parts {
            self.records.end_part(&self.record, part, why);
        }
        self.finish_sending();
        self.vitals.set(status);
        Leftovers::default()
    }
}
