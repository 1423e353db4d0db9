//! The command that opens an insight: a live answer to a question about one or more clusters.

use kubetend_common::Result;

use super::Kubetend;
use crate::insight::{Insight, Question};

impl Kubetend {
    /// Opens a live answer to `question`, which stays up to date until the [`Insight`] is dropped.
    ///
    /// The insight shares its watchers with other subscribers, and `subscriber` identifies it in
    /// [`WatcherInfo::subscriber_names`](crate::WatcherInfo::subscriber_names). It does not contact the contexts in
    /// `stopped` until they are resumed.
    pub fn open_insight(&self, question: Question, stopped: &[String], subscriber: &str) -> Result<Insight> {
        if matches!(question, Question::Release { reveal: Some(_), .. }) {
            self.policy.check_reveal()?;
        }
        Insight::open(&self.registry, &self.insight_stores, &self.policy, question, stopped, subscriber)
    }
}
