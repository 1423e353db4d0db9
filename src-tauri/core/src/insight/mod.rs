//! Live answers to the questions of someone on call.
//!
//! An answer is computed in rounds. A round reads clusters through a [`reader::ClusterReader`], which watches exactly
//! what the round asked for. The next round runs when any of that changes.

mod access;
mod column_reader;
mod compare;
mod custom_columns;
mod drift;
mod gitops;
mod helm;
mod overview;
mod owners;
mod problems;
mod question;
mod reader;
mod row_judge;
mod rule_folder;
mod summary;
mod timeline;
mod url_paths;
mod usage;

use std::{path::Path, sync::Arc, time::Duration};

pub use access::{AllowedSubjects, WhoCan};
pub use compare::{Comparison, FieldDifference, Pairing};
pub use drift::{Drift, DriftCell, DriftRow, Sameness};
pub use gitops::{GitOpsList, GitOpsRow};
pub use helm::{Release, ReleaseContent, ReleaseObject};
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_connections::{registry::Registry, stops::ViewStops, watch::RuleSource};
use kubetend_kinds::{
    resources::{NODES, PODS},
    summary::Target,
};
pub use overview::{ContextOverview, VerdictCounts};
pub use owners::Owner;
use parking_lot::Mutex;
pub use problems::{Problems, Trouble, TroubleGroup};
pub use question::{Answer, InsightFrame, Question};
pub use reader::InsightSource;
pub use row_judge::judge_factory;
pub use timeline::{Moment, MomentKind};
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until, timeout},
};
pub use url_paths::UrlPath;

use self::{
    custom_columns::CustomColumns,
    reader::{ClusterReader, Memo, source_of},
    rule_folder::RuleFolder,
    timeline::{ChangeLogStore, Timeline},
    usage::UsageColumns,
};
use crate::{
    changes::Changes,
    policy::Policy,
    view::{Join, JoinFactory},
};

/// A round runs after this long even if no object has changed, because some answers depend on the time.
const REFRESH_INTERVAL: Duration = Duration::from_secs(2);
/// The time from the start of one round to the next is at least this many times the round's duration. That limits
/// the share of a core that an answer takes.
const ROUND_INTERVAL_FACTOR: u32 = 3;
const MIN_ROUND_INTERVAL: Duration = Duration::from_millis(25);
const MAX_SOURCES: usize = 100;

/// Computes the answer once in each round. The closure owns whatever the answer keeps between rounds.
type AnswerFn = Box<dyn FnMut(&mut ClusterReader) -> Answer + Send>;

/// What all insights share.
#[derive(Clone)]
pub struct InsightStores {
    /// The changes that open timelines have seen, kept for when a timeline is opened again.
    change_logs: Arc<ChangeLogStore>,
    rule_folder: Arc<RuleFolder>,
    changes: Arc<Changes>,
}

impl InsightStores {
    pub fn new(state_dir: &Path, changes: Arc<Changes>) -> Self {
        Self { change_logs: Arc::default(), rule_folder: Arc::new(RuleFolder::new(state_dir.join("rules"))), changes }
    }

    /// Lets tables judge by the same rules.
    pub fn rule_source(&self) -> RuleSource {
        let folder = self.rule_folder.clone();
        Arc::new(move || folder.rules().set)
    }
}

/// Returns the factory with which a view gets the extra columns for each of its sources.
pub fn joiner(registry: &Arc<Registry>, stops: ViewStops, subscriber: &str) -> JoinFactory {
    let registry = registry.clone();
    let subscriber = subscriber.to_owned();
    Arc::new(move |resource, source, wanted, wake| {
        let reader = |purpose| {
            ClusterReader::new(&registry, stops.clone(), &format!("{subscriber}: {purpose}"), wake.clone(), &[])
        };
        let mut joins: Vec<Box<dyn Join>> = Vec::new();
        if wanted.usage && [PODS, NODES].contains(&resource) {
            joins.push(Box::new(UsageColumns::new(reader("usage"), resource, source)));
        }
        if !wanted.custom.is_empty() {
            joins.push(Box::new(CustomColumns::new(reader("custom columns"), resource, source, wanted.custom.clone())));
        }
        joins
    })
}

/// A live answer. It keeps its watchers running until it is dropped.
pub struct Insight {
    state: Mutex<InsightState>,
    wake: Arc<Notify>,
}

struct InsightState {
    reader: ClusterReader,
    compute_answer: AnswerFn,
    last_frame: Option<InsightFrame>,
    earliest_next_round: Instant,
}

impl Insight {
    pub(crate) fn open(
        registry: &Arc<Registry>,
        stores: &InsightStores,
        policy: &Policy,
        question: Question,
        stopped: &[String],
        subscriber: &str,
    ) -> Result<Self> {
        check_source_count(&question)?;
        let compute_answer = answer_fn(question, stores, policy.check_reveal().is_ok())?;
        let wake = Arc::new(Notify::new());
        // The first round does not wait for a change.
        wake.notify_one();
        let reader = ClusterReader::new(registry, policy.view_stops(), subscriber, wake.clone(), stopped);
        let state = InsightState { reader, compute_answer, last_frame: None, earliest_next_round: Instant::now() };
        Ok(Self { state: Mutex::new(state), wake })
    }

    /// Restarts the insight's stopped watchers, in one context or in all, even if the user stopped them by hand.
    pub fn resume(&self, context: Option<&str>) {
        self.state.lock().reader.resume(context);
        self.wake.notify_one();
    }

    /// Waits until there is something new to show. Dropping the future loses nothing.
    pub async fn next(&self) -> InsightFrame {
        loop {
            let earliest_next_round = self.state.lock().earliest_next_round;
            sleep_until(earliest_next_round).await;
            timeout(REFRESH_INTERVAL, self.wake.notified()).await.ok();
            if let Some(frame) = self.state.lock().run_round() {
                return frame;
            }
        }
    }
}

impl InsightState {
    /// Computes a frame, and returns it if it differs from the last one.
    fn run_round(&mut self) -> Option<InsightFrame> {
        let started_at = Instant::now();
        self.reader.begin_round();
        let answer = (self.compute_answer)(&mut self.reader);
        let is_loading = self.reader.is_loading();
        let sources = self.reader.end_round();
        let frame = InsightFrame { answer, is_loading, sources };
        self.earliest_next_round = started_at + MIN_ROUND_INTERVAL.max(started_at.elapsed() * ROUND_INTERVAL_FACTOR);
        if self.last_frame.as_ref() == Some(&frame) {
            return None;
        }
        Some(self.last_frame.insert(frame).clone())
    }
}

fn check_source_count(question: &Question) -> Result<()> {
    let count = match question {
        Question::Problems { sources }
        | Question::Overview { sources }
        | Question::Url { sources, .. }
        | Question::Timeline { sources }
        | Question::TimelineBetween { sources, .. }
        | Question::Drift { sources, .. }
        | Question::Gitops { sources }
        | Question::Releases { sources } => sources.len(),
        Question::Owners { contexts: Some(contexts), .. } => contexts.len(),
        _ => 0,
    };
    if count > MAX_SOURCES {
        let message = format!("a question may be about {MAX_SOURCES} pairs of context and namespace at most");
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    Ok(())
}

fn answer_fn(question: Question, stores: &InsightStores, may_reveal: bool) -> Result<AnswerFn> {
    let change_logs = &stores.change_logs;
    let rule_folder = stores.rule_folder.clone();
    Ok(match question {
        Question::Summary(target) => {
            let mut state = summary::SummaryState::default();
            Box::new(move |reader| {
                let mut answer = summary::answer(reader, &rule_folder.rules().set, &target, &mut state);
                if may_reveal {
                    answer.value_sizes = summary::value_sizes(reader, &target).unwrap_or_default();
                }
                Answer::Summary(answer)
            })
        }
        Question::Problems { sources } => {
            let mut state = problems::ProblemsState::default();
            let changes = stores.changes.clone();
            Box::new(move |reader| {
                Answer::Problems(problems::answer(reader, &rule_folder.rules(), &changes, &sources, &mut state))
            })
        }
        Question::Overview { sources } => {
            let mut state = overview::OverviewState::default();
            Box::new(move |reader| Answer::Overview {
                contexts: overview::answer(reader, &rule_folder.rules().set, &sources, &mut state),
            })
        }
        Question::Url { url, sources } => {
            let destination = url_paths::parse_destination(&url)?;
            Box::new(move |reader| Answer::Url { paths: url_paths::answer(reader, &destination, &sources) })
        }
        Question::Timeline { sources } => {
            let mut timeline = Timeline::new(change_logs, sources, None);
            Box::new(move |reader| timeline.answer(reader))
        }
        Question::TimelineBetween { sources, from, to } => {
            let mut timeline = Timeline::new(change_logs, sources, None).between(from..=to);
            Box::new(move |reader| timeline.answer(reader))
        }
        Question::WhoCan(question) => {
            question.validate()?;
            let mut parsed = Memo::default();
            Box::new(move |reader| Answer::WhoCan(access::who_can(reader, &question, &mut parsed)))
        }
        Question::RolesOf { context, subject } => {
            let mut parsed = Memo::default();
            Box::new(move |reader| Answer::RolesOf { roles: access::roles_of(reader, &context, &subject, &mut parsed) })
        }
        Question::History(target) => {
            let mut timeline = Timeline::new(change_logs, vec![source_of(&target)], Some(target));
            Box::new(move |reader| timeline.answer(reader))
        }
        Question::Compare { left, right } => {
            Box::new(move |reader| Answer::Compare(compare::answer(reader, &left, &right)))
        }
        Question::Drift { resource, sources } => {
            let mut memo = Memo::default();
            Box::new(move |reader| Answer::Drift(drift::answer(reader, &resource, &sources, &mut memo)))
        }
        Question::Owners { target, contexts } => {
            let contexts = contexts.unwrap_or_default();
            Box::new(move |reader| Answer::Owners { owners: owners::answer(reader, &target, &contexts) })
        }
        Question::Gitops { sources } => {
            let mut state = gitops::GitOpsState::default();
            Box::new(move |reader| Answer::Gitops(gitops::answer(reader, &rule_folder.rules(), &sources, &mut state)))
        }
        Question::ReleaseObjects { context, namespace, name } => Box::new(move |reader| Answer::ReleaseObjects {
            objects: helm::objects(reader, &rule_folder.rules().set, &context, &namespace, &name),
        }),
        Question::Releases { sources } => {
            Box::new(move |reader| Answer::Releases { releases: helm::latest_releases(reader, &sources) })
        }
        Question::Release { context, namespace, name, reveal } => Box::new(move |reader| {
            let history = helm::history(reader, &context, &namespace, &name);
            let content = reveal.and_then(|revisions| helm::content(reader, &context, &namespace, &name, revisions));
            Answer::Release { history, content }
        }),
    })
}

#[cfg(feature = "test-util")]
mod fuzz;
#[cfg(feature = "test-util")]
pub use fuzz::fuzz;
