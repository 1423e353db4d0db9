//! Answers to the questions of someone on call. Each is worked out again whenever what it has looked at
//! changes, and looks through a [`lens::Lens`], which watches just that.

mod compare;
mod drift;
mod health;
mod helm;
mod lens;
mod problems;
mod question;
mod references;
mod summary;
mod timeline;
mod usage;

use std::{sync::Arc, time::Duration};

pub use compare::{Comparison, Pairing};
pub use drift::{Drift, DriftCell, DriftRow, Sameness};
pub use helm::{Release, ReleaseContent};
pub use lens::InsightSource;
use parking_lot::Mutex;
pub use problems::{Problems, Trouble, TroubleGroup};
pub use question::{Answer, InsightFrame, Link, Question, Target};
pub use summary::{Chapter, Fact, Summary};
pub use timeline::{Diary, Moment, MomentKind};
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until, timeout},
};
pub use usage::{Gauge, joiner};

use self::lens::Lens;
use crate::{
    model::{Error, ErrorCode, Result},
    policy::ViewStops,
    registry::Registry,
};

/// Some answers change with the time alone.
const GLANCE: Duration = Duration::from_secs(2);
/// An answer takes at most one part in this many of a core.
const SHARE: u32 = 3;
const SHORTEST_PAUSE: Duration = Duration::from_millis(25);
const MAX_SOURCES: usize = 100;

type Answerer = Box<dyn FnMut(&mut Lens) -> Answer + Send>;

/// A live answer. It keeps its watchers running until it is dropped.
pub struct Insight {
    state: Mutex<State>,
    wake: Arc<Notify>,
}

struct State {
    lens: Lens,
    answer: Answerer,
    last: Option<InsightFrame>,
    not_before: Instant,
}

impl Insight {
    pub(crate) fn open(
        registry: &Arc<Registry>,
        diary: &Arc<Diary>,
        stops: ViewStops,
        question: Question,
        stopped: &[String],
        name: &str,
    ) -> Result<Self> {
        if let Question::Problems { sources }
        | Question::Timeline { sources }
        | Question::Drift { sources, .. }
        | Question::Releases { sources } = &question
            && sources.len() > MAX_SOURCES
        {
            let message = format!("a question may be about {MAX_SOURCES} pairs of context and namespace at most");
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        let answer: Answerer = match question {
            Question::Summary(target) => {
                let mut memory = summary::Memory::default();
                Box::new(move |lens| Answer::Summary(summary::answer(lens, &target, &mut memory)))
            }
            Question::Problems { sources } => {
                let mut memory = problems::Memory::default();
                Box::new(move |lens| Answer::Problems(problems::answer(lens, &sources, &mut memory)))
            }
            Question::Timeline { sources } => timeline::answerer(diary, sources, None),
            Question::History(target) => timeline::answerer(diary, vec![target.source()], Some(target)),
            Question::Compare { left, right } => {
                Box::new(move |lens| Answer::Compare(compare::answer(lens, &left, &right)))
            }
            Question::Drift { resource, sources } => {
                let mut memo = lens::Memo::default();
                Box::new(move |lens| Answer::Drift(drift::answer(lens, &resource, &sources, &mut memo)))
            }
            Question::Releases { sources } => {
                Box::new(move |lens| Answer::Releases { releases: helm::newest(lens, &sources) })
            }
            Question::Release { context, namespace, name, reveal } => Box::new(move |lens| {
                let history = helm::history(lens, &context, &namespace, &name);
                let content = reveal.and_then(|revisions| helm::content(lens, &context, &namespace, &name, revisions));
                Answer::Release { history, content }
            }),
        };
        let wake = Arc::new(Notify::new());
        wake.notify_one();
        let lens = Lens::new(registry, stops, name, wake.clone(), stopped);
        Ok(Self { state: Mutex::new(State { lens, answer, last: None, not_before: Instant::now() }), wake })
    }

    /// Starts again its watchers that have stopped, those of one context or all, and ends their stops by hand.
    pub fn resume(&self, context: Option<&str>) {
        self.state.lock().lens.resume(context);
        self.wake.notify_one();
    }

    /// Waits until there is something new to show. Dropping the future loses nothing.
    pub async fn next(&self) -> InsightFrame {
        loop {
            let not_before = self.state.lock().not_before;
            sleep_until(not_before).await;
            timeout(GLANCE, self.wake.notified()).await.ok();
            let (State { lens, answer, last, not_before }, began) = (&mut *self.state.lock(), Instant::now());
            lens.catch_up();
            let answer = answer(lens);
            let frame = InsightFrame { answer, is_loading: lens.is_loading(), sources: lens.sweep() };
            *not_before = began + SHORTEST_PAUSE.max(began.elapsed() * SHARE);
            if last.as_ref() != Some(&frame) {
                return last.insert(frame).clone();
            }
        }
    }
}

#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(any(test, fuzzing))]
pub use fuzz::exercise;
