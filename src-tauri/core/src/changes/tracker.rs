//! Follows what a write has started until it ends: a rollout, or a request to a GitOps controller.

use std::time::Duration;

use kubetend_common::{Error, ErrorCode};
use kubetend_kinds::{
    gitops::{
        GitOpsObject,
        request::{ControllerRequest, RequestState},
    },
    untyped::meta,
};
use serde_json::Value as Json;
use tokio::time::{Instant, sleep};

use super::{Progress, ProgressState, address::Address, client::ChangeClient, pair::Pair, rollout::Rollout};

const FIRST_POLL_INTERVAL: Duration = Duration::from_millis(250);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(3);
/// After this long without an answer, the progress says that the controller may be down.
const ANSWER_EXPECTED_WITHIN: Duration = Duration::from_secs(30);
const WAITING: &str = "Waiting for the controller";

pub struct Tracker {
    address: Address,
    uid: String,
    tracked: Tracked,
    progress: Progress,
}

enum Tracked {
    Rollout(Box<Rollout>),
    Request(SentRequest),
}

struct SentRequest {
    request: ControllerRequest,
    /// The object just after the write.
    written: GitOpsObject,
    sent_at: Instant,
}

impl Tracker {
    /// Returns `None` if the change starts nothing that can be followed.
    pub fn of(pair: &Pair) -> Option<Self> {
        let rollout = Rollout::of(pair).map(|rollout| Tracked::Rollout(Box::new(rollout)));
        Some(Self {
            address: pair.address.without_subresource(),
            // A dry run gives a new object another uid than it gets.
            uid: pair.before.as_ref().map(|before| meta(before, "uid").to_owned()).unwrap_or_default(),
            tracked: rollout.or_else(|| SentRequest::of(pair).map(Tracked::Request))?,
            progress: Progress::new(ProgressState::Running, WAITING, 0, 0),
        })
    }

    async fn update(&mut self, client: &ChangeClient) {
        let found = client.find(&self.address).await.and_then(|found| self.address.require(found, Some(&self.uid)));
        self.progress = match (found, &self.tracked) {
            (Ok(workload), Tracked::Rollout(rollout)) => {
                rollout.progress(client, &self.address, &workload, &self.progress).await
            }
            (Ok(object), Tracked::Request(request)) => request.progress(&self.address, &object),
            (Err(error), _) if is_final(&error) => self.progress.with_state(ProgressState::Stopped, error.message),
            (Err(error), _) => {
                self.progress.with_state(ProgressState::Held, format!("Its progress cannot be read: {error}"))
            }
        };
    }
}

impl SentRequest {
    fn of(pair: &Pair) -> Option<Self> {
        let parse = |object: &Option<Json>| GitOpsObject::parse(&pair.address.kind.resource, object.as_ref()?);
        let written = parse(&pair.after)?;
        Some(Self {
            request: ControllerRequest::of(&parse(&pair.before)?, &written)?,
            written,
            sent_at: Instant::now(),
        })
    }

    fn progress(&self, address: &Address, object: &Json) -> Progress {
        let now = GitOpsObject::parse(&address.kind.resource, object);
        let (state, message) = match now.map_or(RequestState::Withdrawn, |now| self.request.state(&self.written, &now))
        {
            RequestState::Unanswered if self.sent_at.elapsed() > ANSWER_EXPECTED_WITHIN => {
                (ProgressState::Held, "The controller has not answered yet. It may be busy or down.".into())
            }
            RequestState::Unanswered => (ProgressState::Running, WAITING.into()),
            RequestState::Running(message) => (ProgressState::Running, message),
            RequestState::Succeeded(message) => (ProgressState::Settled, message),
            RequestState::Failed(message) => (ProgressState::Failed, message),
            RequestState::Withdrawn => (ProgressState::Stopped, "Superseded by a later change".into()),
        };
        Progress::new(state, message, 0, 0)
    }
}

/// Returns whether reading the object again would fail in the same way.
fn is_final(error: &Error) -> bool {
    matches!(error.code, ErrorCode::NotFound | ErrorCode::Conflict | ErrorCode::Forbidden | ErrorCode::PreviewVoid)
}

pub async fn follow(client: &ChangeClient, mut trackers: Vec<Tracker>, report: impl Fn(Progress)) {
    let mut interval = FIRST_POLL_INTERVAL;
    while trackers.iter().any(|it| it.progress.state.is_in_progress()) {
        for tracker in trackers.iter_mut().filter(|it| it.progress.state.is_in_progress()) {
            tracker.update(client).await;
        }
        let Some(progress) = sum(&trackers) else { return };
        let is_in_progress = progress.state.is_in_progress();
        report(progress);
        if is_in_progress {
            sleep(interval).await;
            interval = MAX_POLL_INTERVAL.min(interval.mul_f32(1.2));
        }
    }
}

/// Returns the progress of all the trackers together, or `None` if there is none.
pub fn sum(trackers: &[Tracker]) -> Option<Progress> {
    Progress::sum(&trackers.iter().map(|it| (it.address.title(), &it.progress)).collect::<Vec<_>>())
}
