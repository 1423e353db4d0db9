//! The changes that were seen while a timeline was open. They are kept for when it is opened again.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::Value as Json;
use tokio_util::sync::CancellationToken;

use super::{Moment, MomentKind};
use crate::{
    changes::diff,
    insight::{
        Target,
        lens::{Lens, Sight, parse},
    },
    model::WatchRequest,
    object::{set, text, without_server_metadata},
    util::now_ms,
    view::ViewSource,
    watch::Entry,
};

const MAX_PAGES: usize = 100;
/// Of one page.
const MAX_MOMENTS: usize = 100;
const MAX_BYTES: usize = 128 << 10;
const LONGEST_DIFF: usize = 16 << 10;

/// A page for each of the last namespaces and objects that were looked at.
#[derive(Default)]
pub struct Diary(Mutex<IndexMap<String, Arc<Mutex<Page>>>>);

#[derive(Default)]
struct Page {
    /// Oldest first, each with the uid and the version that it is about.
    moments: VecDeque<(Moment, String)>,
    /// Until when all was seen.
    watched_until: Option<i64>,
    watchers: usize,
    server_token: Option<CancellationToken>,
}

/// Writes down what one timeline sees.
pub struct Reader {
    context: String,
    page: Arc<Mutex<Page>>,
    known: HashMap<WatchRequest, HashMap<String, Arc<Entry>>>,
    /// How many changes each request has shown.
    changes: HashMap<WatchRequest, u64>,
    is_watching: bool,
}

impl Diary {
    pub(super) fn reader(&self, source: &ViewSource, target: Option<&Target>) -> Reader {
        let key = format!("{:?}", (source, target));
        let mut pages = self.0.lock();
        let page = pages.shift_remove(&key).unwrap_or_default();
        pages.retain(|_, page| {
            page.lock().server_token.as_ref().is_none_or(|server_token| !server_token.is_cancelled())
        });
        pages.shift_insert(0, key, page.clone());
        pages.truncate(MAX_PAGES);
        Reader {
            context: source.context.clone(),
            page,
            known: HashMap::new(),
            changes: HashMap::new(),
            is_watching: false,
        }
    }

    /// What other timelines have seen of these objects, and the reader's own has not.
    pub(super) fn seen_elsewhere(&self, reader: &Reader, objects: &[Target]) -> Vec<Moment> {
        let mut stamps: HashSet<_> = reader.page.lock().moments.iter().map(|(_, stamp)| stamp.clone()).collect();
        let mut found = Vec::new();
        for page in self.0.lock().values() {
            let page = page.lock();
            if page.server_token.as_ref().is_some_and(|server_token| !server_token.is_cancelled()) {
                let new = page
                    .moments
                    .iter()
                    .filter(|(it, stamp)| objects.contains(&it.target) && stamps.insert(stamp.clone()));
                found.extend(new.map(|(moment, _)| moment.clone()));
            }
        }
        found
    }
}

impl Page {
    fn add(&mut self, moment: Moment, stamp: String) {
        // Two timelines of one thing see the same change.
        if stamp.is_empty() || self.moments.iter().all(|(_, known)| *known != stamp) {
            self.moments.push_back((moment, stamp));
        }
        let mut dropped = None;
        while self.moments.len() > MAX_MOMENTS
            || self.moments.iter().map(|(it, _)| it.diff.len()).sum::<usize>() > MAX_BYTES
        {
            dropped = self.moments.pop_front().map(|(moment, _)| moment);
        }
        if let Some((Moment { target, .. }, (first, _))) = dropped.zip(self.moments.front_mut()) {
            *first = gap(&target.context, first.at, "Changes that were seen before this are no longer kept");
        }
    }

    fn leave(&mut self) {
        self.watchers = self.watchers.saturating_sub(1);
        self.watched_until = Some(now_ms());
    }
}

fn gap(context: &str, at: i64, text: impl Into<String>) -> Moment {
    Moment::new(at, MomentKind::Gap, Target::new(context, "", "", ""), "", text)
}

/// What someone could have changed.
fn intent(entry: &Entry) -> Json {
    let mut object = without_server_metadata(&parse(entry));
    set(&mut object, &["status"], None);
    for noise in ["deployment.kubernetes.io/revision", "kubectl.kubernetes.io/last-applied-configuration"] {
        set(&mut object, &["metadata", "annotations", noise], None);
    }
    if object["metadata"]["annotations"].as_object().is_some_and(|it| it.is_empty()) {
        set(&mut object, &["metadata", "annotations"], None);
    }
    object
}

impl Reader {
    /// Returns all that the page holds.
    pub fn read(&mut self, lens: &Lens, followed: &[(Sight, WatchRequest)]) -> Vec<Moment> {
        let (page, now) = (self.page.clone(), now_ms());
        let mut page = page.lock();
        if page.server_token.as_ref().is_none_or(CancellationToken::is_cancelled) {
            *page = Page { server_token: lens.server_token(&self.context), watchers: page.watchers, ..Page::default() };
            self.known.clear();
        }
        // One that is forbidden never is whole, and the frame's sources say so.
        let is_watching = followed.iter().any(|(sight, _)| sight.is_whole);
        match (std::mem::replace(&mut self.is_watching, is_watching), is_watching) {
            (true, false) => page.leave(),
            (false, true) => page.watchers += 1,
            _ => {}
        }
        if is_watching && page.watchers == 1 && (page.moments.is_empty() || page.watched_until.is_some()) {
            let text = match page.watched_until.take().filter(|_| !page.moments.is_empty()) {
                Some(until) => {
                    format!("Not watched for {} s before this, so changes may be missing", (now - until) / 1000)
                }
                None => "Watched from here on. Below is only what the cluster remembers".into(),
            };
            page.add(gap(&self.context, now, text), String::new());
        }
        self.known.retain(|request, _| followed.iter().any(|(_, it)| it == request));
        for (sight, request) in followed.iter().filter(|(sight, _)| sight.is_whole) {
            let present = sight.entries().map(|entry| (entry.key().to_owned(), entry.clone())).collect();
            let Some(mut before) = self.known.insert(request.clone(), present) else { continue };
            let pairs: Vec<_> =
                sight.entries().map(|entry| (before.remove(entry.key()), Some(entry.clone()))).collect();
            for (old, new) in pairs.into_iter().chain(before.into_values().map(|old| (Some(old), None))) {
                if let Some((moment, stamp)) = change(request, old.as_deref(), new.as_deref(), now) {
                    *self.changes.entry(request.clone()).or_default() += 1;
                    page.add(moment, stamp);
                }
            }
        }
        page.moments.iter().map(|(moment, _)| moment.clone()).collect()
    }

    /// Differs once someone has written to one of its objects.
    pub fn version_of(&self, request: &WatchRequest, sight: &Sight) -> u64 {
        self.changes.get(request).copied().unwrap_or_default() * 2 + u64::from(sight.is_whole)
    }
}

fn change(request: &WatchRequest, old: Option<&Entry>, new: Option<&Entry>, now: i64) -> Option<(Moment, String)> {
    let entry = new.or(old).filter(|_| old.map(Entry::version) != new.map(Entry::version))?;
    let [before, after] = [old, new].map(|entry| entry.map(intent));
    let (what, mut diff) = match (&before, &after) {
        (Some(before), Some(after)) if before != after => ("Changed", diff(Some(before), Some(after))),
        // The cache has no Secret's values.
        (Some(_), Some(_)) if request.resource == "secrets" => ("Its values were written", String::new()),
        (Some(_), Some(_)) => return None,
        (None, _) => ("Made", String::new()),
        (_, None) => ("Deleted", String::new()),
    };
    if diff.len() > LONGEST_DIFF {
        diff.truncate(diff.floor_char_boundary(LONGEST_DIFF));
        diff += "\n … (cut)\n";
    }
    let ((namespace, name), object) = (entry.namespace_and_name(), after.or(before)?);
    let target = Target::new(&request.context, &request.resource, namespace, name);
    let stamp = format!("{:?} {} {what}", entry.uid(), entry.version());
    Some((Moment { diff, ..Moment::new(now, MomentKind::Seen, target, text(&object["kind"]), what) }, stamp))
}

impl Drop for Reader {
    fn drop(&mut self) {
        if self.is_watching {
            self.page.lock().leave();
        }
    }
}
