//! Gives each row of a frame its verdict.
//!
//! A row's own evidence often decides that. Where it shows only that something is wrong, as for a workload that lacks
//! ready pods, the verdict comes from the object's summary. That takes watchers, so only a few rows in the window get it.

use std::{collections::HashMap, ops::Range, time::Duration};

use kubetend_common::clock::now_ms;
use kubetend_connections::watch::Cell;
use kubetend_kinds::{
    health::{HealthStatus, Verdict, rows::RowVerdict},
    resources::PODS,
    summary::Target,
};
use tokio::time::Instant;

use super::Row;

const MAX_SUMMARIES: usize = 20;
const NEW_POD_MS: i64 = 60_000;
const REFRESH_INTERVAL: Duration = Duration::from_millis(500);

/// Judges objects as their summaries do.
pub trait Judge: Send + Sync {
    /// Watches what these objects' health depends on, and nothing else. The result lacks those that are still loading.
    fn health_of(&mut self, targets: &[Target]) -> HashMap<Target, HealthStatus>;
    /// Restarts its stopped watchers, in one context or in all.
    fn resume(&mut self, context: Option<&str>);
}

pub type JudgeFactory = Box<dyn Fn() -> Box<dyn Judge> + Send + Sync>;

pub struct Verdicts {
    pub judge: Box<dyn Judge>,
    /// The rows that needed a summary at the last refresh.
    wanted: Vec<Target>,
    health: HashMap<Target, HealthStatus>,
    refreshed_at: Option<Instant>,
}

impl Verdicts {
    pub fn new(judge: Box<dyn Judge>) -> Self {
        Self { judge, wanted: Vec::new(), health: HashMap::new(), refreshed_at: None }
    }

    /// Returns when [`Self::add_to`] must be called again, even if no row has changed.
    pub fn next_refresh(&self) -> Option<Instant> {
        Some(self.refreshed_at? + REFRESH_INTERVAL)
    }

    /// Only the rows at the positions in `window` may get a summary.
    pub fn add_to(&mut self, rows: &mut [Row], window: Range<usize>, resource: &str) {
        let target_of = |row: &Row| Target::new(&row.id.context, resource, &row.id.namespace, &row.id.name);
        if self.next_refresh().is_none_or(|due| due <= Instant::now()) {
            let needs_summary =
                |row: &&Row| !row.stale && RowVerdict::of(resource, row.tone) == RowVerdict::NeedsSummary;
            let troubled: Vec<_> = rows.iter().take(window.end).skip(window.start).filter(needs_summary).collect();
            self.refreshed_at = (!troubled.is_empty()).then(Instant::now);
            let wanted = troubled.into_iter().filter(|row| !is_new_pod(resource, row));
            self.refresh(wanted.take(MAX_SUMMARIES).map(target_of).collect());
        }
        for row in rows.iter_mut().filter(|row| !row.stale) {
            match RowVerdict::of(resource, row.tone) {
                RowVerdict::Known(verdict) => row.verdict = Some(verdict),
                RowVerdict::NotShown => {}
                RowVerdict::NeedsSummary => {
                    // The row and the summary have separate watchers, so the summary may not have seen the trouble yet.
                    let health = self.health.get(&target_of(row)).filter(|it| it.verdict != Verdict::Healthy);
                    let Some(health) = health else { continue };
                    row.verdict = Some(health.verdict);
                    if health.verdict != Verdict::Unknown {
                        row.tone = health.tone;
                    }
                }
            }
        }
    }

    /// A row gets its summary once two refreshes have wanted it, so that scrolling past it starts no watcher.
    fn refresh(&mut self, wanted: Vec<Target>) {
        let wanted_twice: Vec<_> = wanted.iter().filter(|target| self.wanted.contains(target)).cloned().collect();
        self.health = self.judge.health_of(&wanted_twice);
        self.wanted = wanted;
    }
}

/// Most pods start within their first minute. A summary for each would start many watchers in every rollout.
fn is_new_pod(resource: &str, row: &Row) -> bool {
    let is_recent_age =
        |cell: &Cell| matches!(cell, Cell::Age(prefix, at, _) if prefix.is_empty() && now_ms() - at < NEW_POD_MS);
    resource == PODS && row.cells.iter().any(is_recent_age)
}

#[cfg(test)]
mod tests {
    use kubetend_kinds::{health::Tone, resources::DEPLOYMENTS};
    use tokio::time::advance;

    use super::{super::RowId, *};

    struct AllDegraded;

    impl Judge for AllDegraded {
        fn health_of(&mut self, targets: &[Target]) -> HashMap<Target, HealthStatus> {
            targets.iter().map(|target| (target.clone(), Verdict::Degraded.into())).collect()
        }

        fn resume(&mut self, _: Option<&str>) {}
    }

    fn row(number: usize, tone: Tone) -> Row {
        let id = RowId { context: "prod".into(), namespace: "shop".into(), name: number.to_string() };
        Row { id, uid: String::new(), cells: Vec::new(), tone, verdict: None, stale: false }
    }

    /// Returns the positions of the rows that turn red, among 50 that have the tone.
    fn red_rows(verdicts: &mut Verdicts, tone: Tone, window: Range<usize>) -> Vec<usize> {
        let mut rows: Vec<_> = (0..50).map(|number| row(number, tone)).collect();
        verdicts.add_to(&mut rows, window, DEPLOYMENTS);
        (0..50).filter(|at| rows[*at].tone == Tone::Bad && rows[*at].verdict == Some(Verdict::Degraded)).collect()
    }

    #[tokio::test(start_paused = true)]
    async fn only_the_first_troubled_rows_that_stay_in_the_window_get_a_summary() {
        let mut verdicts = Verdicts::new(Box::new(AllDegraded));
        assert!(red_rows(&mut verdicts, Tone::Warning, 0..10).is_empty());
        advance(REFRESH_INTERVAL).await;
        assert_eq!(red_rows(&mut verdicts, Tone::Warning, 8..50), [8, 9]);
        advance(REFRESH_INTERVAL).await;
        assert_eq!(red_rows(&mut verdicts, Tone::Warning, 8..50), Vec::from_iter(8..8 + MAX_SUMMARIES));

        advance(REFRESH_INTERVAL).await;
        assert!(red_rows(&mut verdicts, Tone::Plain, 8..50).is_empty());
        assert!(verdicts.health.is_empty() && verdicts.next_refresh().is_none());
    }

    #[tokio::test(start_paused = true)]
    async fn a_pod_gets_a_summary_only_after_its_first_minute() {
        let mut verdicts = Verdicts::new(Box::new(AllDegraded));
        let mut pods = [0, NEW_POD_MS].map(|age| {
            let cells = vec![Cell::Age(String::new(), now_ms() - age, String::new())];
            Row { cells, ..row(age as usize, Tone::Warning) }
        });
        verdicts.add_to(&mut pods, 0..2, PODS);
        advance(REFRESH_INTERVAL).await;
        verdicts.add_to(&mut pods, 0..2, PODS);
        assert_eq!(pods.map(|pod| pod.verdict), [None, Some(Verdict::Degraded)]);
    }
}
