//! The registry's own rules, with jobs that contact nothing, on a paused clock.

use futures_util::future::BoxFuture;
use kubetend_common::{StopReason, WatcherState};
use kubetend_kubeconfig::Loader;
use tokio::time::sleep;

use super::*;
use crate::model::ConnectionKind;

const SECOND: Duration = Duration::from_secs(1);

/// A job that records what the registry does to it. Its first run panics if it is named `panics`.
#[derive(Default)]
struct FakeJob {
    name: String,
    runs: Mutex<Vec<Option<Disruption>>>,
    stopped: Mutex<Option<StopReason>>,
    owned_guard: Mutex<Option<JobGuard>>,
}

impl Job for FakeJob {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Watch
    }

    fn is_watcher(&self) -> bool {
        !self.name.starts_with("shell")
    }

    fn describe(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> WatcherState {
        WatcherState::Live
    }

    fn share_key(&self) -> Option<String> {
        Some(self.name.clone())
    }

    fn react(&self, _: Disruption) -> Reaction {
        Reaction::Rerun
    }

    fn run(self: Arc<Self>, run: Run) -> BoxFuture<'static, ()> {
        self.runs.lock().push(run.after);
        Box::pin(async move {
            assert!(self.name != "panics" || run.after.is_some(), "the fault under test");
            std::future::pending().await
        })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        *self.stopped.lock() = status.stop_reason;
        DeferredDrop { bytes: 0, _owned: Some(Box::new(self.owned_guard.lock().take())) }
    }
}

/// Makes a registry whose only context, `a`, is unusable.
pub fn registry() -> Arc<Registry> {
    kubetend_common::clock::follow_tokio();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "contexts: [{name: a, context: {cluster: none}}]").unwrap();
    let snapshot = Loader::new(&[file.path().to_owned()]).reload(&[]).unwrap();
    Registry::new(snapshot, Handle::current(), 60 * SECOND, 300 * SECOND)
}

fn start(registry: &Arc<Registry>, name: &str) -> Result<(Arc<FakeJob>, JobGuard)> {
    registry.start("a", |_| FakeJob { name: name.into(), ..FakeJob::default() }, Arc::clone)
}

#[tokio::test(start_paused = true)]
async fn the_idle_period_starts_when_the_last_guard_is_dropped_and_a_new_guard_cancels_it() {
    let registry = registry();
    let (job, _) = start(&registry, "pods").unwrap();
    sleep(59 * SECOND).await;
    let (_, guard) = start(&registry, "pods").unwrap();
    sleep(3600 * SECOND).await;
    drop(guard);
    sleep(59 * SECOND).await;
    assert_eq!(*job.stopped.lock(), None);
    assert_eq!(job.runs.lock().len(), 1);
    sleep(2 * SECOND).await;
    assert_eq!(*job.stopped.lock(), Some(StopReason::Idle));
    assert_eq!(registry.list(), []);
}

#[tokio::test(start_paused = true)]
async fn at_the_limit_the_longest_idle_job_is_evicted_and_never_one_with_a_guard() {
    let registry = registry();
    let mut jobs: Vec<_> = (0..MAX_JOBS).map(|number| start(&registry, &number.to_string()).unwrap()).collect();
    assert_eq!(start(&registry, "more").err().unwrap().code, ErrorCode::LimitExceeded);
    let older = jobs.remove(300).0;
    sleep(SECOND).await;
    let newer = jobs.remove(100).0;
    start(&registry, "more").unwrap();
    assert_eq!([older, newer].map(|job| *job.stopped.lock()), [Some(StopReason::Idle), None]);
}

#[tokio::test(start_paused = true)]
async fn watchers_at_the_limit_leave_a_reserve_for_other_jobs() {
    let registry = registry();
    let start_many = |name, count| {
        (0..count).map(|number| start(&registry, &format!("{name} {number}")).unwrap()).collect::<Vec<_>>()
    };
    let _running = [start_many("watcher", MAX_JOBS), start_many("shell", RESERVED_JOBS)];
    assert_eq!(start(&registry, "shell too many").err().unwrap().code, ErrorCode::LimitExceeded);
}

#[tokio::test(start_paused = true)]
async fn a_panic_is_recorded_without_its_message_and_the_job_runs_again() {
    let registry = registry();
    let (job, _guard) = start(&registry, "panics").unwrap();
    sleep(SECOND).await;
    assert_eq!(*job.runs.lock(), [None, Some(Disruption::Panic)]);
    assert_eq!(
        registry.event_log.history()[1].message,
        "Kubetend failed while running panics, because of an internal error"
    );
}

#[tokio::test(start_paused = true)]
async fn a_stopped_job_drops_its_guards_outside_the_lock() {
    let registry = registry();
    let (owner, _guard) = start(&registry, "owner").unwrap();
    let (owned, guard) = start(&registry, "owned").unwrap();
    *owner.owned_guard.lock() = Some(guard);
    assert_eq!(registry.stop(JobSelector::Connection("1")).await, 1);
    sleep(61 * SECOND).await;
    assert_eq!(*owned.stopped.lock(), Some(StopReason::Idle));
}

#[tokio::test(start_paused = true)]
async fn a_sleep_of_the_process_reaches_every_job() {
    let registry = registry();
    let (job, _guard) = start(&registry, "pods").unwrap();
    sleep(3600 * SECOND).await;
    tokio::time::advance(60 * SECOND).await;
    sleep(SECOND / 100).await;
    let runs = job.runs.lock().clone();
    let [None, Some(Disruption::Sleep { since })] = runs[..] else { panic!("unexpected runs: {runs:?}") };
    assert!((60..=61).contains(&((now_ms() - since) / 1000)));
}
