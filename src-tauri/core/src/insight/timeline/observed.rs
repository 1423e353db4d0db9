//! Records the changes that happen while a timeline is open, and keeps them for when it is opened again.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use indexmap::IndexMap;
use kubetend_common::{WatchRequest, clock::now_ms};
use kubetend_connections::watch::Entry;
use kubetend_kinds::{
    meta::LAST_APPLIED,
    resources::SECRETS,
    untyped::{set, text, without_server_metadata},
};
use parking_lot::Mutex;
use serde_json::Value as Json;
use tokio_util::sync::CancellationToken;

use super::{Moment, MomentKind};
use crate::{
    changes::diff,
    insight::{
        Target,
        reader::{CacheSnapshot, ClusterReader, parse_entry},
    },
    view::ViewSource,
};

const MAX_LOGS: usize = 100;
const MAX_MOMENTS_PER_LOG: usize = 100;
const MAX_DIFF_BYTES_PER_LOG: usize = 128 << 10;
const MAX_DIFF_BYTES: usize = 16 << 10;

/// Holds a log of changes for each namespace or object whose timeline was opened recently, the most recent first.
#[derive(Default)]
pub struct ChangeLogStore(Mutex<IndexMap<String, Arc<Mutex<ChangeLog>>>>);

/// The recorded changes of one namespace or object. All timelines of that namespace or object share it.
#[derive(Default)]
struct ChangeLog {
    /// The oldest comes first.
    moments: VecDeque<LoggedMoment>,
    /// When a recorder last stopped watching. The next gap is measured from this time.
    watched_until: Option<i64>,
    active_recorders: usize,
    server_token: Option<CancellationToken>,
}

struct LoggedMoment {
    moment: Moment,
    /// Identifies the change by the object's uid and resource version. It is empty for a gap in watching.
    change_id: String,
}

/// A request whose changes are recorded, with its objects in this round.
pub struct TrackedWatch {
    pub snapshot: CacheSnapshot,
    pub request: WatchRequest,
}

/// Adds to a log the changes that one timeline sees from round to round.
pub struct ChangeRecorder {
    context: String,
    log: Arc<Mutex<ChangeLog>>,
    /// Each request's entries by key, as of the last round in which it was complete.
    previous_entries: HashMap<WatchRequest, HashMap<String, Arc<Entry>>>,
    change_counts: HashMap<WatchRequest, u64>,
    is_watching: bool,
}

impl ChangeLogStore {
    pub(super) fn recorder(&self, source: &ViewSource, target: Option<&Target>) -> ChangeRecorder {
        let key = format!("{:?}", (source, target));
        let mut logs = self.0.lock();
        let log = logs.shift_remove(&key).unwrap_or_default();
        // Drop the logs of contexts that no longer refer to the same server.
        logs.retain(|_, log| log.lock().server_token.as_ref().is_none_or(|token| !token.is_cancelled()));
        logs.shift_insert(0, key, log.clone());
        logs.truncate(MAX_LOGS);
        ChangeRecorder {
            context: source.context.clone(),
            log,
            previous_entries: HashMap::new(),
            change_counts: HashMap::new(),
            is_watching: false,
        }
    }

    /// Returns the changes to `objects` that other timelines have recorded, and that the recorder's own log lacks.
    pub(super) fn recorded_by_others(&self, recorder: &ChangeRecorder, objects: &[Target]) -> Vec<Moment> {
        let mut seen_ids: HashSet<_> = recorder.log.lock().moments.iter().map(|it| it.change_id.clone()).collect();
        let mut found = Vec::new();
        for log in self.0.lock().values() {
            let log = log.lock();
            if !log.is_for_current_server() {
                continue;
            }
            for LoggedMoment { moment, change_id } in &log.moments {
                if objects.contains(&moment.target) && seen_ids.insert(change_id.clone()) {
                    found.push(moment.clone());
                }
            }
        }
        found
    }
}

impl ChangeLog {
    fn is_for_current_server(&self) -> bool {
        self.server_token.as_ref().is_some_and(|token| !token.is_cancelled())
    }

    fn add(&mut self, new: LoggedMoment) {
        // Two timelines of the same namespace or object both see each change.
        let is_duplicate = !new.change_id.is_empty() && self.moments.iter().any(|it| it.change_id == new.change_id);
        if !is_duplicate {
            self.moments.push_back(new);
        }
        let mut last_dropped = None;
        while self.is_too_large() {
            last_dropped = self.moments.pop_front();
        }
        if let Some(dropped) = last_dropped
            && let Some(oldest) = self.moments.front_mut()
        {
            let context = &dropped.moment.target.context;
            oldest.moment = gap(context, oldest.moment.at, "Changes that were seen before this are no longer kept");
        }
    }

    fn is_too_large(&self) -> bool {
        self.moments.len() > MAX_MOMENTS_PER_LOG
            || self.moments.iter().map(|logged| logged.moment.diff.len()).sum::<usize>() > MAX_DIFF_BYTES_PER_LOG
    }

    /// Adds a gap if watching has just begun, for the first time or after a pause.
    fn mark_start_of_watching(&mut self, context: &str, now: i64) {
        let text = match self.watched_until.take() {
            _ if self.moments.is_empty() => {
                "Recording started here. Older entries come from what the cluster still stores".into()
            }
            Some(until) => format!("Not watched for {} s before this, so changes may be missing", (now - until) / 1000),
            None => return,
        };
        self.add(LoggedMoment { moment: gap(context, now, text), change_id: String::new() });
    }

    fn remove_recorder(&mut self) {
        self.active_recorders = self.active_recorders.saturating_sub(1);
        self.watched_until = Some(now_ms());
    }
}

fn gap(context: &str, at: i64, text: impl Into<String>) -> Moment {
    Moment::new(at, MomentKind::Gap, Target::new(context, "", "", ""), "", text)
}

impl ChangeRecorder {
    /// Logs what has changed since the last round, and returns the whole log.
    pub fn record(&mut self, reader: &ClusterReader, tracked: &[TrackedWatch]) -> Vec<Moment> {
        let log = self.log.clone();
        let now = now_ms();
        let mut log = log.lock();
        if !log.is_for_current_server() {
            let server_token = reader.server_token(&self.context);
            *log = ChangeLog { server_token, active_recorders: log.active_recorders, ..ChangeLog::default() };
            self.previous_entries.clear();
        }

        // One complete watch is enough. A forbidden one is never complete, and the frame's sources report that.
        let is_watching = tracked.iter().any(|watch| watch.snapshot.is_complete);
        let was_watching = std::mem::replace(&mut self.is_watching, is_watching);
        if was_watching && !is_watching {
            log.remove_recorder();
        } else if is_watching && !was_watching {
            log.active_recorders += 1;
        }
        if is_watching && log.active_recorders == 1 {
            log.mark_start_of_watching(&self.context, now);
        }

        self.previous_entries.retain(|request, _| tracked.iter().any(|watch| watch.request == *request));
        for watch in tracked.iter().filter(|watch| watch.snapshot.is_complete) {
            self.record_changes(watch, &mut log, now);
        }
        log.moments.iter().map(|logged| logged.moment.clone()).collect()
    }

    fn record_changes(&mut self, TrackedWatch { snapshot, request }: &TrackedWatch, log: &mut ChangeLog, now: i64) {
        let current = snapshot.entries().map(|entry| (entry.key().to_owned(), entry.clone())).collect();
        let Some(mut previous) = self.previous_entries.insert(request.clone(), current) else { return };
        let mut record = |old: Option<&Entry>, new: Option<&Entry>| {
            if let Some(change) = describe_change(request, old, new, now) {
                *self.change_counts.entry(request.clone()).or_default() += 1;
                log.add(change);
            }
        };
        for entry in snapshot.entries() {
            record(previous.remove(entry.key()).as_deref(), Some(entry));
        }
        for deleted in previous.into_values() {
            record(Some(&deleted), None);
        }
    }

    /// Returns a number that changes when someone writes to one of the watch's objects, and when the watch becomes
    /// complete or incomplete.
    pub fn write_version(&self, watch: &TrackedWatch) -> u64 {
        let change_count = self.change_counts.get(&watch.request).copied().unwrap_or_default();
        change_count * 2 + u64::from(watch.snapshot.is_complete)
    }
}

impl Drop for ChangeRecorder {
    fn drop(&mut self) {
        if self.is_watching {
            self.log.lock().remove_recorder();
        }
    }
}

/// Returns `None` if no field that a user could edit has changed.
fn describe_change(request: &WatchRequest, old: Option<&Entry>, new: Option<&Entry>, now: i64) -> Option<LoggedMoment> {
    if old.map(Entry::version) == new.map(Entry::version) {
        return None;
    }
    let entry = new.or(old)?;
    let before = old.map(editable_fields);
    let after = new.map(editable_fields);
    let (description, mut diff) = match (&before, &after) {
        (Some(before), Some(after)) if before != after => ("Changed", diff(Some(before), Some(after))),
        // The cache does not hold a Secret's values, so a change to them shows only as a new version.
        (Some(_), Some(_)) if request.resource == SECRETS => ("Its values were changed", String::new()),
        (Some(_), Some(_)) => return None,
        (None, _) => ("Made", String::new()),
        (_, None) => ("Deleted", String::new()),
    };
    if diff.len() > MAX_DIFF_BYTES {
        diff.truncate(diff.floor_char_boundary(MAX_DIFF_BYTES));
        diff += "\n … (cut)\n";
    }
    let object = after.or(before)?;
    let (namespace, name) = entry.namespace_and_name();
    let target = Target::new(&request.context, &request.resource, namespace, name);
    Some(LoggedMoment {
        moment: Moment { diff, ..Moment::new(now, MomentKind::Seen, target, text(&object["kind"]), description) },
        change_id: format!("{:?} {} {description}", entry.uid(), entry.version()),
    })
}

/// Returns the object without its status, and without the metadata that the server and tools maintain.
fn editable_fields(entry: &Entry) -> Json {
    let mut object = without_server_metadata(&parse_entry(entry));
    set(&mut object, &["status"], None);
    for annotation in ["deployment.kubernetes.io/revision", LAST_APPLIED] {
        set(&mut object, &["metadata", "annotations", annotation], None);
    }
    if object["metadata"]["annotations"].as_object().is_some_and(|annotations| annotations.is_empty()) {
        set(&mut object, &["metadata", "annotations"], None);
    }
    object
}
