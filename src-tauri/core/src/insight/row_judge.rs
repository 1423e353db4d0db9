//! Judges the objects of a table's rows as their summaries do.

use std::{collections::HashMap, sync::Arc};

use kubetend_connections::{registry::Registry, stops::ViewStops};
use kubetend_kinds::health::HealthStatus;
use tokio::time::Instant;

use super::{InsightStores, REFRESH_INTERVAL, Target, reader::ClusterReader, rule_folder::RuleFolder, summary};
use crate::view::{Judge, JudgeFactory};

pub fn judge_factory(
    registry: &Arc<Registry>,
    stores: &InsightStores,
    stops: ViewStops,
    subscriber: &str,
) -> JudgeFactory {
    let registry = registry.clone();
    let rule_folder = stores.rule_folder.clone();
    let subscriber = format!("{subscriber}: verdicts");
    Box::new(move || {
        Box::new(SummaryJudge {
            // The view asks at intervals, so nothing waits for the reader's notifications.
            reader: ClusterReader::new(&registry, stops.clone(), &subscriber, Arc::default(), &[]),
            rule_folder: rule_folder.clone(),
            targets: Vec::new(),
            health: HashMap::new(),
            valid_until: Instant::now(),
        })
    })
}

struct SummaryJudge {
    reader: ClusterReader,
    rule_folder: Arc<RuleFolder>,
    /// What the last round was about, and what it found.
    targets: Vec<Target>,
    health: HashMap<Target, HealthStatus>,
    valid_until: Instant,
}

impl SummaryJudge {
    fn run_round(&mut self) {
        self.health.clear();
        for target in &self.targets {
            let health = summary::health(&mut self.reader, &self.rule_folder.rules().set, target);
            self.health.extend(health.map(|health| (target.clone(), health)));
        }
        self.reader.end_round();
        self.valid_until = Instant::now() + REFRESH_INTERVAL;
    }
}

impl Judge for SummaryJudge {
    fn health_of(&mut self, targets: &[Target]) -> HashMap<Target, HealthStatus> {
        let has_changed = self.reader.begin_round();
        if has_changed || targets != self.targets || Instant::now() >= self.valid_until {
            self.targets = targets.to_vec();
            self.run_round();
        }
        self.health.clone()
    }

    fn resume(&mut self, context: Option<&str>) {
        self.reader.resume(context);
        self.valid_until = Instant::now();
    }
}
