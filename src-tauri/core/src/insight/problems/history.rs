//! Follows problems from round to round: when one has lasted long enough to show, when it began and when it ended.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use super::{
    TroubleGroup,
    findings::{Finding, Findings},
};
use crate::insight::Target;

/// How long a finding that is often transient must last.
const SETTLE_TIME_MS: i64 = 10_000;
const RECOVERED_DISPLAY_MS: i64 = 600_000;
const MAX_RECOVERED: usize = 50;

#[derive(Default)]
pub struct ProblemHistory {
    /// When each current finding first appeared, by its object and its cause. `None` if it was there from the start.
    first_seen: HashMap<(Target, String), Option<i64>>,
    /// Each problem as it was last shown, until it has been recovered for long enough.
    shown: BTreeMap<Target, ShownProblem>,
    /// The contexts whose first load has ended.
    loaded_contexts: HashSet<String>,
}

struct ShownProblem {
    group: TroubleGroup,
    uid: String,
    /// What could not be read in its context at that time.
    unread: UnreadResources,
}

/// The resources of a context that have no current data.
pub type UnreadResources = Arc<BTreeSet<String>>;

/// Collects the findings of all sources.
pub struct Round<'a> {
    history: &'a mut ProblemHistory,
    pub now: i64,
    first_seen: HashMap<(Target, String), Option<i64>>,
    current: BTreeMap<Target, ShownProblem>,
    /// The earlier problems whose objects still exist.
    existing: HashSet<Target>,
    /// The objects of which it is too early to say that they have recovered.
    unsettled: HashSet<Target>,
}

impl ProblemHistory {
    pub fn has_loaded(&self, context: &str) -> bool {
        self.loaded_contexts.contains(context)
    }

    pub fn begin_round(&mut self, now: i64) -> Round<'_> {
        Round {
            history: self,
            now,
            first_seen: HashMap::new(),
            current: BTreeMap::new(),
            existing: HashSet::new(),
            unsettled: HashSet::new(),
        }
    }
}

impl Round<'_> {
    pub fn add_findings(&mut self, findings: Findings, unread: &UnreadResources) {
        self.unsettled.extend(findings.unsettled);
        for finding in findings.found {
            let key = (finding.group.target.clone(), finding.issue.cause.clone());
            let if_new = self.history.has_loaded(&key.0.context).then_some(self.now);
            let first_seen = self.history.first_seen.get(&key).copied().unwrap_or(if_new);
            self.first_seen.insert(key, first_seen);
            if first_seen.is_some_and(|first_seen| !self.is_confirmed(&finding, first_seen)) {
                self.unsettled.insert(finding.group.target);
                continue;
            }
            let Finding { group, uid, issue, pod, .. } = finding;
            let problem =
                self.current.entry(group.target.clone()).or_insert(ShownProblem { group, uid, unread: unread.clone() });
            problem.group.add(&issue, pod.as_deref());
            problem.group.set_since_if_earlier(first_seen);
        }
    }

    /// A list that is older than the finding may lack an object that was created since.
    fn is_confirmed(&self, finding: &Finding, first_seen: i64) -> bool {
        let has_lasted = !finding.issue.is_often_transient || self.now >= first_seen + SETTLE_TIME_MS;
        has_lasted && finding.listed_at.is_none_or(|listed_at| listed_at >= first_seen)
    }

    /// Notes which of a context's earlier problems still have their object. `uid_of` looks one up in a source.
    pub fn check_earlier_problems(
        &mut self,
        context: &str,
        unread: &UnreadResources,
        uid_of: impl Fn(&Target) -> Option<String>,
    ) {
        let earlier = self.history.shown.iter().filter(|(target, _)| target.context == context);
        let without_findings = earlier.filter(|(target, _)| !self.current.contains_key(target));
        for (target, problem) in
            without_findings.filter(|(target, problem)| uid_of(target).as_ref() == Some(&problem.uid))
        {
            self.existing.insert(target.clone());
            // Its evidence may be among what can no longer be read.
            if !unread.is_subset(&problem.unread) {
                self.unsettled.insert(target.clone());
            }
        }
    }

    /// Returns the current problems, and those that have recovered.
    pub fn finish(mut self, newly_loaded_contexts: Vec<String>) -> (Vec<TroubleGroup>, Vec<TroubleGroup>) {
        let mut without_findings = BTreeMap::new();
        for (target, mut earlier) in std::mem::take(&mut self.history.shown) {
            if let Some(current) = self.current.get_mut(&target) {
                if earlier.group.ended_at.is_none() && earlier.uid == current.uid {
                    current.group.since = earlier.group.since.or(current.group.since);
                }
            } else if self.existing.contains(&target) {
                if !self.unsettled.contains(&target) {
                    earlier.group.ended_at.get_or_insert(self.now);
                }
                if earlier.group.ended_at.is_none_or(|ended_at| self.now < ended_at + RECOVERED_DISPLAY_MS) {
                    without_findings.insert(target, earlier);
                }
            }
        }
        self.current.values_mut().for_each(|problem| problem.group.sort_troubles());
        let current = self.current.values().map(|problem| problem.group.clone()).collect();
        let ended = without_findings.values().filter(|problem| problem.group.ended_at.is_some());
        let mut recovered: Vec<_> = ended.map(|problem| problem.group.clone()).collect();
        recovered.sort_by_key(|group| Reverse(group.ended_at));
        recovered.truncate(MAX_RECOVERED);

        without_findings.append(&mut self.current);
        self.history.first_seen = self.first_seen;
        self.history.loaded_contexts.extend(newly_loaded_contexts);
        // During the first load, a pod may be listed by itself until its workload has arrived.
        without_findings.retain(|target, _| self.history.has_loaded(&target.context));
        self.history.shown = without_findings;
        (current, recovered)
    }
}

#[cfg(test)]
mod tests {
    use kubetend_kinds::health::{HealthIssue, Tone};

    use super::*;

    const SECOND: i64 = 1000;

    fn web() -> Target {
        Target::new("lab", "deployments.apps", "shop", "web")
    }

    fn failure() -> HealthIssue {
        HealthIssue::new(Tone::Bad, "has failed", "")
    }

    /// What one round sees of `web`.
    #[derive(Default)]
    struct Seen {
        issue: Option<HealthIssue>,
        listed_at: Option<i64>,
        has_starting_pod: bool,
        is_interrupted: bool,
        is_replaced: bool,
    }

    fn with(issue: HealthIssue) -> Seen {
        Seen { issue: Some(issue), ..Seen::default() }
    }

    /// Returns the start of each current problem, and the end of each recovered one.
    fn run(history: &mut ProblemHistory, now: i64, seen: Seen) -> (Vec<Option<i64>>, Vec<i64>) {
        let uid = if seen.is_replaced { "second" } else { "first" };
        let finding = |issue| Finding {
            group: TroubleGroup::new(web(), "", None),
            uid: uid.into(),
            issue,
            pod: None,
            listed_at: seen.listed_at,
        };
        let unread = UnreadResources::new(BTreeSet::from_iter(seen.is_interrupted.then(|| "configmaps".into())));
        let mut round = history.begin_round(now);
        round.add_findings(
            Findings {
                found: Vec::from_iter(seen.issue.map(finding)),
                unsettled: HashSet::from_iter(seen.has_starting_pod.then(web)),
            },
            &unread,
        );
        round.check_earlier_problems("lab", &unread, |_| Some(uid.into()));
        let (current, recovered) = round.finish(vec!["lab".into()]);
        (current.iter().map(|it| it.since).collect(), recovered.iter().map(|it| it.ended_at.unwrap()).collect())
    }

    fn loaded() -> ProblemHistory {
        ProblemHistory { loaded_contexts: ["lab".into()].into(), ..ProblemHistory::default() }
    }

    #[test]
    fn a_transient_finding_shows_once_it_has_lasted_or_if_it_was_there_from_the_start() {
        let transient = || with(failure().often_transient());
        assert_eq!(run(&mut ProblemHistory::default(), 0, transient()).0, [None]);
        let history = &mut loaded();
        assert_eq!(run(history, 0, transient()), (vec![], vec![]));
        assert_eq!(run(history, 5 * SECOND, Seen::default()), (vec![], vec![]));
        assert_eq!(run(history, 11 * SECOND, transient()).0, []);
        assert_eq!(run(history, 21 * SECOND, transient()).0, [Some(11 * SECOND)]);
    }

    #[test]
    fn a_finding_that_rests_on_a_list_waits_for_a_newer_list() {
        let history = &mut loaded();
        assert_eq!(run(history, 50, Seen { listed_at: Some(0), ..with(failure()) }).0, []);
        assert_eq!(run(history, 70, Seen { listed_at: Some(60), ..with(failure()) }).0, [Some(50)]);
    }

    #[test]
    fn a_problem_keeps_its_start_until_it_has_recovered_and_then_stays_ten_minutes() {
        let history = &mut loaded();
        run(history, 1, with(failure()));
        assert_eq!(run(history, 2, Seen { has_starting_pod: true, ..Seen::default() }), (vec![], vec![]));
        assert_eq!(run(history, 3, with(HealthIssue::new(Tone::Bad, "has another cause", ""))).0, [Some(1)]);
        assert_eq!(run(history, 4, Seen { is_interrupted: true, ..Seen::default() }), (vec![], vec![]));
        assert_eq!(run(history, 5, Seen::default()), (vec![], vec![5]));
        assert_eq!(run(history, 6, with(failure())), (vec![Some(6)], vec![]));
        assert_eq!(run(history, 7, Seen::default()).1, [7]);
        assert_eq!(run(history, 600 * SECOND, Seen::default()).1, [7]);
        assert_eq!(run(history, 601 * SECOND, Seen::default()), (vec![], vec![]));
    }

    #[test]
    fn another_object_of_the_same_name_has_not_recovered() {
        let history = &mut loaded();
        run(history, 1, with(failure()));
        assert_eq!(run(history, 2, Seen { is_replaced: true, ..Seen::default() }), (vec![], vec![]));
    }
}
