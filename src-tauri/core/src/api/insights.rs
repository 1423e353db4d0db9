//! The commands that open live answers: insights about one or more clusters, and usage charts.

use kubetend_common::Result;

use super::Kubetend;
use crate::{
    insight::{Insight, Question},
    prometheus::{Usage, UsageRequest},
};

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

    /// Charts an object's usage over time, from its cluster's Prometheus, until the [`Usage`] is dropped.
    ///
    /// The queries are one connection of the kind [`Query`](crate::ConnectionKind::Query). They go on when the context
    /// is renamed or gets new credentials, and start again with no data when it leads to another cluster.
    pub fn open_usage(&self, request: UsageRequest) -> Result<Usage> {
        self.policy.check_scope(&request.target.context, request.namespace())?;
        Usage::open(&self.registry, &self.prometheus, self.policy.view_stops(), request)
    }
}
