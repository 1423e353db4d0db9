//! Starts a commit: writes its record, and starts one task for each context.

use std::sync::Arc;

use indexmap::IndexMap;
use kubetend_common::{
    Result,
    clock::{from_now, now_ms},
    text::distinct,
};
use kubetend_connections::registry::Registry;
use tokio::sync::oneshot;

use super::{
    commit::{CommitTask, QueuedPreview},
    debug_pods::WAIT_FOR_TERMINAL,
    plan::PreviewedStep,
    previews::PendingPreview,
    records::{CommitRecord, DebugPodRecord, DebugPodUsage, ObjectRecord, PreviewRecord, RecordStore},
    undo,
};
use crate::policy::Policy;

pub struct NewCommit {
    pub id: String,
    pub registry: Arc<Registry>,
    pub records: Arc<RecordStore>,
    pub policy: Policy,
}

impl NewCommit {
    /// Returns once every write has been sent or given up. After an error, nothing was sent.
    pub async fn run(&self, previews: Vec<PendingPreview>) -> Result<()> {
        self.records.add(self.record(&previews)).await?;

        let mut by_context: IndexMap<_, Vec<_>> = IndexMap::new();
        let mut first_object = 0;
        for (position, preview) in previews.into_iter().enumerate() {
            let steps = preview.steps.len();
            let queue = by_context.entry(preview.context.clone()).or_default();
            queue.push(QueuedPreview { position, first_object, preview });
            first_object += steps;
        }
        let tasks: Vec<_> = by_context.into_iter().map(|(context, queue)| self.start_task(&context, queue)).collect();
        for writes_done in tasks {
            writes_done.await.ok();
        }
        Ok(())
    }

    /// Starts the task of one context. The receiver resolves once the task has sent its last write.
    fn start_task(&self, context: &str, queue: Vec<QueuedPreview>) -> oneshot::Receiver<()> {
        let (writes_done, receiver) = oneshot::channel();
        let positions: Vec<_> = queue.iter().map(|queued| queued.position).collect();
        let summary = self.summary(queue.iter().map(|queued| &queued.preview));
        let commit = |task: u64| {
            for &position in &positions {
                self.records.update_preview(&self.id, position, |preview| preview.task = Some(task.to_string()));
            }
            CommitTask::new(self.records.clone(), &self.id, summary, self.policy.clone(), queue, writes_done)
        };
        match self.registry.start(context, commit, |_| ()) {
            // The task goes on although no caller holds it.
            Ok(((), guard)) => guard.detach(),
            Err(error) => {
                for position in positions {
                    self.records.end_preview(&self.id, position, &format!("{error}, so it ended"));
                }
            }
        }
        receiver
    }

    fn record(&self, previews: &[PendingPreview]) -> CommitRecord {
        let mut objects = Vec::new();
        for (position, preview) in previews.iter().enumerate() {
            objects.extend(preview.steps.iter().map(|step| object_record(position, step)));
        }
        CommitRecord {
            id: self.id.clone(),
            at: now_ms(),
            summary: self.summary(previews.iter()),
            program: None,
            previews: previews.iter().map(preview_record).collect(),
            object_count: objects.len(),
            objects,
            other_instance: None,
        }
    }

    fn summary<'a>(&self, previews: impl Iterator<Item = &'a PendingPreview> + Clone) -> String {
        let steps: Vec<_> = previews.clone().flat_map(|preview| &preview.steps).collect();
        let undone_record = |step: &&PreviewedStep| step.undoes.as_ref().map_or("", |it| &it.object.record).to_owned();
        if let [id] = distinct(steps.iter().map(undone_record)).as_slice()
            && let Ok(record) = self.records.get(id)
        {
            return undo::summary(&record, steps.len());
        }
        match previews.map(|preview| preview.summary.as_str()).collect::<Vec<_>>().as_slice() {
            [] => String::new(),
            [only] => (*only).to_owned(),
            [first, others @ ..] => format!("{first}, and {} more", others.len()),
        }
    }
}

fn preview_record(preview: &PendingPreview) -> PreviewRecord {
    PreviewRecord {
        context: preview.context.clone(),
        cluster: preview.cluster.clone(),
        summary: preview.summary.clone(),
        tool: preview.tool,
        arguments: preview.arguments.clone(),
        command: preview.command.clone(),
        is_running: true,
        progress: None,
        drain: preview.drain.as_ref().map(|drain| drain.options),
        task: None,
    }
}

fn object_record(preview: usize, previewed: &PreviewedStep) -> ObjectRecord {
    let usage = DebugPodUsage::Unclaimed { until: from_now(WAIT_FOR_TERMINAL) };
    ObjectRecord {
        line: previewed.step.source.as_ref().map(|source| source.line()),
        undoes: previewed.undoes.as_ref().map(|undone| undone.object.clone()),
        debug_pod: previewed.debugged_node.clone().map(|node| DebugPodRecord { node, usage }),
        ..ObjectRecord::new(preview, previewed.step.address.clone(), previewed.effect())
    }
}
