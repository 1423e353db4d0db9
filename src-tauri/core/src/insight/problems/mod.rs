//! Finds what is wrong across kinds, and groups it by cause under the object that it belongs to.
//!
//! In each round, `source_reader` reads one context and namespace, `findings` says what is wrong there, and `history`
//! decides which findings have lasted long enough to show, and which problems have ended.

mod findings;
mod history;
mod listed_kinds;
mod object_state;
mod pauses;
mod report;
mod source_objects;
mod source_reader;

use std::{collections::HashSet, sync::Arc};

use indexmap::IndexSet;
use kubetend_common::clock::now_ms;
use kubetend_kinds::{Object, health::Verdict};

use self::{
    history::ProblemHistory,
    object_state::Extracted,
    report::sort_worst_first,
    source_objects::{SourceData, SourceObjects},
};
pub use self::{
    report::{Problems, Trouble, TroubleGroup},
    source_reader::SourceReader,
};
use super::{
    Target,
    reader::{ClusterReader, Memo},
    rule_folder::LoadedRules,
    timeline::last_change,
};
use crate::{changes::Changes, view::ViewSource};

const MAX_GROUPS: usize = 500;
/// Finding a problem's last change takes several requests.
const MAX_GROUPS_WITH_LAST_CHANGE: usize = 20;
const MAX_RULE_ERRORS: usize = 20;

/// What the answer keeps between rounds.
#[derive(Default)]
pub struct ProblemsState {
    extracted: Memo<Extracted>,
    /// The few objects that a diagnosis has needed whole.
    parsed: Memo<Arc<Object>>,
    /// The version of the rules that `extracted` was computed with.
    rules_version: u64,
    history: ProblemHistory,
}

pub fn answer(
    reader: &mut ClusterReader,
    rules: &LoadedRules,
    changes: &Changes,
    sources: &[ViewSource],
    state: &mut ProblemsState,
) -> Problems {
    if state.rules_version != rules.version {
        state.rules_version = rules.version;
        state.extracted = Memo::default();
    }
    let sources: IndexSet<_> = sources.iter().collect();
    let mut problems = Problems { rule_errors: rules.set.errors.clone(), ..Problems::default() };
    let mut loading_contexts: Vec<_> = sources.iter().map(|source| source.context.clone()).collect();
    loading_contexts.retain(|context| !state.history.has_loaded(context));
    let mut round = state.history.begin_round(now_ms());
    let mut counted_contexts = HashSet::new();
    for source in &sources {
        let mut source_reader = SourceReader::new(reader, source, sources.len(), &mut state.parsed);
        let data = SourceData::read(&mut source_reader, rules);
        let objects = SourceObjects::new(&data, &mut source_reader, &rules.set, &mut state.extracted);
        objects.count_into(&mut problems, counted_contexts.insert(&source.context));
        let mut findings = findings::find(&objects, &mut source_reader, round.now);
        // The first finding of an object starts its group, and only a pause's group says that it is one.
        findings.found.splice(0..0, pauses::find(source_reader.reader, changes, source));
        let unread = Arc::new(source_reader.reader.unread_resources(&source.context));
        round.add_findings(findings, &unread);
        let uid_of =
            |target: &Target| objects.uid_of(&target.resource, &target.key()).or_else(|| source_reader.uid_of(target));
        round.check_earlier_problems(&source.context, &unread, uid_of);
        for (resource, listed_at) in source_reader.listed_kinds() {
            problems.add_listed(resource, listed_at);
        }
    }
    state.extracted.evict_unused();
    state.parsed.evict_unused();
    let newly_loaded = loading_contexts.into_iter().filter(|context| reader.has_loaded(context)).collect();
    (problems.groups, problems.recovered) = round.finish(newly_loaded);

    for texts in [&mut problems.unjudged, &mut problems.listed, &mut problems.rule_errors] {
        texts.sort();
        texts.dedup();
    }
    problems.rule_errors.truncate(MAX_RULE_ERRORS);
    sort_worst_first(&mut problems.groups);
    problems.total = problems.groups.len();
    problems.groups.truncate(MAX_GROUPS);
    for group in
        problems.groups.iter_mut().take(MAX_GROUPS_WITH_LAST_CHANGE).filter(|group| group.verdict != Verdict::Suspended)
    {
        group.last_change = group.since.and_then(|since| last_change::before(reader, &group.target, since));
    }
    problems
}
