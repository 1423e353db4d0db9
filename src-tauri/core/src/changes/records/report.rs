//! Turns a record into the [`ChangeRecord`] that callers see.

use kubetend_common::{Error, Remark, text::distinct};

use super::{CommitRecord, ObjectRecord};
use crate::changes::{
    ChangeRecord, ChangeState, ObjectResult, Outcome, Progress, UnfinishedDrain, contexts::ContextFinder,
};

const NO_UNDO: &str =
    "This cannot be undone here: a Secret's values are kept only in the memory of the Kubetend that changed it.";

impl CommitRecord {
    pub fn report(&self, finder: &mut ContextFinder, has_values: impl Fn(usize) -> bool) -> ChangeRecord {
        let contexts = &finder.of_record(self);
        // Shows the context that would undo a change. For a program's write, it shows the one that sent it.
        let context_of = |preview: usize| {
            let current = contexts[preview].as_ref().filter(|_| self.program.is_none());
            current.unwrap_or(&self.previews[preview].context).clone()
        };
        let is_undo_lost = |position, object: &ObjectRecord| object.can_be_undone() && !has_values(position);
        let result = |(position, object): (usize, &ObjectRecord)| ObjectResult {
            title: object.title(),
            context: context_of(object.preview),
            preview: object.preview,
            outcome: object.outcome,
            checking: object.deadline.is_some(),
            effect: matches!(object.outcome, Outcome::Made | Outcome::Undone).then_some(object.effect),
            error: object.error.clone().map(|error| error.with_diff(object.diff.clone())),
            warning: object.warning.clone().or_else(|| is_undo_lost(position, object).then(|| NO_UNDO.into())),
        };
        let can_undo = |(position, object): (usize, &ObjectRecord)| {
            object.can_be_undone() && contexts[object.preview].is_some() && has_values(position)
        };
        let results: Vec<_> = self.objects.iter().enumerate().map(result).collect();
        let state = state(self.objects.iter());
        let tasks = distinct(self.previews.iter().filter_map(|preview| preview.task.clone()));
        let commands: Vec<_> = self.previews.iter().filter_map(|preview| finder.command_for(preview)).collect();
        ChangeRecord {
            id: self.id.clone(),
            context: context_of(0),
            contexts: distinct((0..self.previews.len()).map(context_of)),
            at: self.at,
            summary: self.summary.clone(),
            program: self.program.clone(),
            command: (!commands.is_empty()).then(|| commands.join("\n")),
            state,
            error: self.error(&results).filter(|_| state != ChangeState::Sending),
            objects: results,
            undoable: state != ChangeState::Sending && self.objects.iter().enumerate().any(can_undo),
            progress: self.progress(),
            task: tasks.first().cloned(),
            tasks,
            unfinished_drains: (0..self.previews.len())
                .filter_map(|preview| self.unfinished_drain(preview, contexts))
                .collect(),
        }
    }

    fn error(&self, results: &[ObjectResult]) -> Option<Error> {
        let mut failures: Vec<_> =
            results.iter().zip(&self.objects).filter_map(|(it, object)| Some((object, it.error.as_ref()?))).collect();
        failures.sort_by_key(|(object, _)| object.outcome != Outcome::Unknown);
        let first = failures.first()?.1;
        if results.len() == 1 {
            return Some(first.clone());
        }
        let remark = |(object, error): &(&ObjectRecord, &Error)| {
            let line = error.remarks.first().and_then(|remark| remark.line).or(object.line);
            Remark::new("", format!("{}: {error}", object.title())).at_line(line)
        };
        let error = Error::new(first.code, format!("{}: {first}", tally(self.objects.iter())));
        Some(error.with_remarks(failures.iter().map(remark).collect()).with_diff(first.diff.clone()))
    }

    fn progress(&self) -> Option<Progress> {
        let named = self.previews.iter().enumerate().filter_map(|(index, preview)| {
            let title = self.objects_of(index).next().map(ObjectRecord::title).unwrap_or_default();
            Some((title, preview.progress.as_ref()?))
        });
        Progress::sum(&named.collect::<Vec<_>>())
    }

    fn unfinished_drain(&self, index: usize, contexts: &[Option<String>]) -> Option<UnfinishedDrain> {
        let preview = &self.previews[index];
        let options = preview.drain.filter(|_| !preview.is_running)?;
        let cordon =
            self.objects_of(index).find(|object| matches!(object.outcome, Outcome::Made | Outcome::Unknown))?;
        Some(UnfinishedDrain {
            context: contexts[index].clone()?,
            node: cordon.address.name.clone(),
            force: options.force,
            delete_empty_dir_data: options.delete_empty_dir_data,
            grace_period: options.grace_period,
        })
    }
}

pub fn state<'a>(objects: impl Iterator<Item = &'a ObjectRecord> + Clone) -> ChangeState {
    let has = |outcome| objects.clone().any(|object| object.outcome == outcome);
    if objects.clone().any(ObjectRecord::is_pending) {
        ChangeState::Sending
    } else if has(Outcome::Unknown) {
        ChangeState::Unknown
    } else if has(Outcome::Undone) && !objects.clone().any(ObjectRecord::can_be_undone) {
        ChangeState::Undone
    } else if has(Outcome::NotMade) {
        ChangeState::Failed
    } else {
        ChangeState::Made
    }
}

/// Returns a phrase such as "only 2 of 3 objects went through".
pub fn tally<'a>(objects: impl Iterator<Item = &'a ObjectRecord> + Clone) -> String {
    let count = |outcome| objects.clone().filter(|object| object.outcome == outcome).count();
    let all = objects.clone().count();
    match (count(Outcome::Made) + count(Outcome::Undone), count(Outcome::Unknown)) {
        (0, 0) => format!("none of {all} objects went through"),
        (made, 0) => format!("only {made} of {all} objects went through"),
        (made, unknown) => format!("{made} of {all} objects went through, and {unknown} may have"),
    }
}
