//! The command that asks a question of clusters, and keeps its answer live.

use super::Kubetend;
use crate::{
    insight::{Insight, Question},
    model::Result,
};

impl Kubetend {
    /// Keeps the answer to a question live, on shared watchers, until it is dropped.
    ///
    /// The contexts in `stopped` are not contacted until they are resumed.
    pub fn open_insight(&self, question: Question, stopped: &[String], subscriber: &str) -> Result<Insight> {
        if matches!(question, Question::Release { reveal: Some(_), .. }) {
            self.policy.check_reveal()?;
        }
        Insight::open(&self.registry, &self.diary, self.policy.view_stops(), question, stopped, subscriber)
    }
}
