//! Judges the table rows of a custom kind by the rule files, and says when they must be judged again.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

use kubetend_common::clock::now_ms;
use kubetend_kinds::{
    custom::RuleSet,
    health::{Tone, rows},
};
use serde_json::Value as Json;
use tokio::time::sleep;

const CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// Returns the rules that apply now. It returns the same allocation for as long as they are unchanged.
pub type RuleSource = Arc<dyn Fn() -> Arc<RuleSet> + Send + Sync>;

/// Judges one list and the events that follow it. A row keeps only its tone, so to judge it again takes a new list.
pub struct CustomRowJudge {
    source: RuleSource,
    rules: Arc<RuleSet>,
    /// The first time at which the tone of some row may change by itself.
    valid_until: AtomicI64,
}

impl CustomRowJudge {
    pub fn new(source: RuleSource) -> Self {
        Self { rules: source(), source, valid_until: AtomicI64::new(i64::MAX) }
    }

    pub fn tone(&self, resource: &str, object: &Json, column_tone: Tone) -> Tone {
        let judged = rows::custom_tone(&self.rules, resource, object, column_tone, now_ms());
        self.valid_until.fetch_min(judged.until, Relaxed);
        judged.tone
    }

    /// Waits until the rules have changed, or the time of a rule's check has come.
    pub async fn outdated(&self) {
        loop {
            sleep(CHECK_INTERVAL).await;
            if now_ms() >= self.valid_until.load(Relaxed) || !Arc::ptr_eq(&self.rules, &(self.source)()) {
                return;
            }
        }
    }
}
