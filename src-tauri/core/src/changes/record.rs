//! What is known of one commit. The serialized form of these types is the journal's format.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{
    ChangeRecord, ChangeState, Effect, ObjectResult, Outcome, Progress, ProgressState, UnfinishedDrain,
    address::Address, client::WRITE_TIMEOUT, drain::DrainOptions,
};
use crate::{
    cluster::ClusterId,
    model::{Error, ErrorCode, Remark},
    util::from_now,
};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub id: String,
    pub at: i64,
    pub summary: String,
    /// One for each preview that was committed.
    pub parts: Vec<Part>,
    pub entry_count: usize,
    /// One for each object, in the order of the parts. Each has a row of its own.
    #[serde(skip)]
    pub entries: Vec<Entry>,
    /// The instance that keeps it up to date, unless that is this one.
    #[serde(skip)]
    pub other_instance: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Part {
    /// The context's id at the time.
    pub context: String,
    pub cluster: ClusterId,
    pub summary: String,
    pub command: Option<String>,
    pub is_running: bool,
    pub progress: Option<Progress>,
    /// Until the drain has ended by itself.
    pub drain: Option<DrainOptions>,
    #[serde(skip)]
    pub task: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub part: usize,
    pub address: Address,
    /// Its line in an applied text.
    pub line: Option<usize>,
    pub effect: Effect,
    pub outcome: Outcome,
    pub error: Option<Error>,
    pub warning: Option<String>,
    pub undoable: bool,
    /// The entry that this one takes back.
    pub undoes: Option<Key>,
    /// While an unknown outcome can still be found out: when the write can no longer have its effect.
    pub deadline: Option<i64>,
    /// Whether fields are still to be given back to their earlier owners.
    pub owns_fields: bool,
    /// That of the error, until the commit has returned.
    #[serde(skip)]
    pub diff: Option<String>,
}

/// Names an entry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    pub record: String,
    pub position: usize,
}

/// An entry's object around its write. Until the outcome is known, `after` is the dry run's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Copies {
    pub before: Option<Json>,
    pub after: Option<Json>,
    /// The `managedFields` entries that get their fields back.
    pub owners: Json,
}

impl Entry {
    pub fn is_pending(&self) -> bool {
        matches!(self.outcome, Outcome::Waiting | Outcome::Sending)
    }

    pub fn needs_settling(&self) -> bool {
        self.deadline.is_some() || self.owns_fields
    }

    pub fn can_be_undone(&self) -> bool {
        self.outcome == Outcome::Made && self.undoable
    }

    pub fn needs_copies(&self) -> bool {
        self.outcome == Outcome::Sending || self.needs_settling() || self.can_be_undone()
    }

    pub fn set_made(&mut self, effect: Effect) {
        self.outcome = Outcome::Made;
        self.effect = effect;
        self.error = None;
        self.deadline = None;
        self.undoable &= effect != Effect::Unchanged;
    }

    /// Without an error, it was not sent since another failed.
    pub fn set_not_made(&mut self, mut error: Option<Error>) {
        self.outcome = Outcome::NotMade;
        self.diff = error.as_mut().and_then(|error| error.diff.take());
        self.error = error;
        self.deadline = None;
    }

    pub fn set_unknown(&mut self, cause: &str) {
        let message = format!("{cause}{UNKNOWN}{} was changed", self.address.title());
        self.outcome = Outcome::Unknown;
        self.error = Some(Error::new(ErrorCode::OutcomeUnknown, message));
        // The server counts from when the request reached it. A tenth more lets its storage finish.
        self.deadline = Some(from_now(WRITE_TIMEOUT.mul_f32(1.1)));
    }

    /// Why its answer was lost.
    pub fn cause(&self) -> &str {
        self.error.as_ref().and_then(|error| error.message.split(UNKNOWN).next()).unwrap_or_default()
    }
}

const UNKNOWN: &str = ". It is not known whether ";

impl Record {
    pub fn key(&self, position: usize) -> Key {
        Key { record: self.id.clone(), position }
    }

    pub fn is_running(&self) -> bool {
        self.parts.iter().any(|part| part.is_running)
    }

    pub fn is_finished(&self) -> bool {
        !self.is_running() && !self.entries.iter().any(Entry::needs_settling)
    }

    pub fn entries_of(&self, part: usize) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(move |entry| entry.part == part)
    }

    /// Nothing more is sent or followed for this part. Returns the positions of the entries that this changes.
    pub fn end_part(&mut self, index: usize, why: &str) -> Vec<usize> {
        let mut changed = Vec::new();
        let mut error = Some(Error::stopped(format!("{why} before it was complete")));
        for (position, entry) in self.entries.iter_mut().enumerate().filter(|(_, entry)| entry.part == index) {
            match entry.outcome {
                Outcome::Waiting => entry.set_not_made(error.take()),
                Outcome::Sending => entry.set_unknown(&format!("{why} with a request under way")),
                _ => continue,
            }
            changed.push(position);
        }
        if let Some(part) = self.parts.get_mut(index) {
            part.is_running = false;
            part.task = None;
            if let Some(progress) = &mut part.progress {
                progress.stop(&format!("Not followed to its end: {why}"));
            }
        }
        changed
    }

    /// What callers see. `contexts` has, for each part, the context that leads to its cluster now.
    pub fn report(&self, contexts: &[Option<String>], has_copies: impl Fn(usize) -> bool) -> ChangeRecord {
        let context_of = |part: usize| contexts[part].as_ref().unwrap_or(&self.parts[part].context).clone();
        let result = |entry: &Entry| ObjectResult {
            title: entry.address.title(),
            context: context_of(entry.part),
            preview: entry.part,
            outcome: entry.outcome,
            effect: matches!(entry.outcome, Outcome::Made | Outcome::Undone).then_some(entry.effect),
            error: entry.error.clone().map(|error| Error { diff: entry.diff.clone(), ..error }),
            warning: entry.warning.clone(),
        };
        let can_undo = |(position, entry): (usize, &Entry)| {
            entry.can_be_undone() && contexts[entry.part].is_some() && has_copies(position)
        };
        let objects: Vec<_> = self.entries.iter().map(result).collect();
        let state = state(self.entries.iter());
        let tasks = distinct(self.parts.iter().filter_map(|part| part.task.clone()));
        let commands: Vec<_> = self.parts.iter().filter_map(|part| part.command.as_deref()).collect();
        ChangeRecord {
            id: self.id.clone(),
            context: context_of(0),
            contexts: distinct((0..self.parts.len()).map(context_of)),
            at: self.at,
            summary: self.summary.clone(),
            command: (!commands.is_empty()).then(|| commands.join("\n")),
            state,
            error: self.error(&objects).filter(|_| state != ChangeState::Sending),
            objects,
            undoable: state != ChangeState::Sending && self.entries.iter().enumerate().any(can_undo),
            progress: self.progress(),
            task: tasks.first().cloned(),
            tasks,
            unfinished_drains: (0..self.parts.len()).filter_map(|part| self.unfinished_drain(part, contexts)).collect(),
        }
    }

    fn error(&self, objects: &[ObjectResult]) -> Option<Error> {
        let mut failures: Vec<_> =
            objects.iter().zip(&self.entries).filter_map(|(it, entry)| Some((entry, it.error.as_ref()?))).collect();
        failures.sort_by_key(|(entry, _)| entry.outcome != Outcome::Unknown);
        let first = failures.first()?.1;
        if objects.len() == 1 {
            return Some(first.clone());
        }
        let remark = |(entry, error): &(&Entry, &Error)| Remark {
            line: error.remarks.first().and_then(|remark| remark.line).or(entry.line),
            ..Remark::new("", format!("{}: {error}", entry.address.title()))
        };
        let error = Error::new(first.code, format!("{}: {first}", tally(self.entries.iter())));
        Some(Error { diff: first.diff.clone(), ..error.remarked(failures.iter().map(remark).collect()) })
    }

    fn progress(&self) -> Option<Progress> {
        let named = self.parts.iter().enumerate().filter_map(|(index, part)| {
            let title = self.entries_of(index).next().map(|entry| entry.address.title()).unwrap_or_default();
            Some((title, part.progress.as_ref()?))
        });
        Progress::sum(&named.collect::<Vec<_>>())
    }

    fn unfinished_drain(&self, index: usize, contexts: &[Option<String>]) -> Option<UnfinishedDrain> {
        let part = &self.parts[index];
        let options = part.drain.filter(|_| !part.is_running)?;
        let cordon = self.entries_of(index).find(|entry| matches!(entry.outcome, Outcome::Made | Outcome::Unknown))?;
        Some(UnfinishedDrain {
            context: contexts[index].clone()?,
            node: cordon.address.name.clone(),
            force: options.force,
            delete_empty_dir_data: options.delete_empty_dir_data,
            grace_period: options.grace_period,
        })
    }
}

pub fn state<'a>(entries: impl Iterator<Item = &'a Entry> + Clone) -> ChangeState {
    let has = |outcome| entries.clone().any(|entry| entry.outcome == outcome);
    if entries.clone().any(Entry::is_pending) {
        ChangeState::Sending
    } else if has(Outcome::Unknown) {
        ChangeState::Unknown
    } else if has(Outcome::Undone) && !entries.clone().any(Entry::can_be_undone) {
        ChangeState::Undone
    } else if has(Outcome::NotMade) {
        ChangeState::Failed
    } else {
        ChangeState::Made
    }
}

/// "only 2 of 3 objects went through".
pub fn tally<'a>(entries: impl Iterator<Item = &'a Entry> + Clone) -> String {
    let count = |outcome| entries.clone().filter(|entry| entry.outcome == outcome).count();
    let all = entries.clone().count();
    match (count(Outcome::Made) + count(Outcome::Undone), count(Outcome::Unknown)) {
        (0, 0) => format!("none of {all} objects went through"),
        (made, 0) => format!("only {made} of {all} objects went through"),
        (made, unknown) => format!("{made} of {all} objects went through, and {unknown} may have"),
    }
}

/// In the order of first appearance.
pub fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

impl Progress {
    /// It speaks for the one that is furthest from done, by its title.
    pub(super) fn sum(all: &[(String, &Self)]) -> Option<Self> {
        use ProgressState::{Failed, Held, Running, Settled, Stopped};
        let with_state = |state| all.iter().find(|(_, progress)| progress.state == state);
        let (title, first) = [Held, Running, Failed, Stopped, Settled].into_iter().find_map(with_state)?;
        let needs_title = all.len() > 1 && first.state != Settled;
        let add = |count: fn(&Self) -> u64| all.iter().fold(0, |sum: u64, (_, it)| sum.saturating_add(count(it)));
        Some(Self {
            state: first.state,
            message: if needs_title { format!("{title}: {}", first.message) } else { first.message.clone() },
            done: add(|it| it.done),
            total: add(|it| it.total),
            evictions: all.iter().flat_map(|(_, it)| it.evictions.clone()).collect(),
        })
    }

    fn stop(&mut self, message: &str) {
        if self.state.goes_on() {
            self.state = ProgressState::Stopped;
            self.message = message.into();
        }
        for eviction in self.evictions.iter_mut().filter(|eviction| eviction.state.goes_on()) {
            eviction.state = ProgressState::Stopped;
        }
    }
}
