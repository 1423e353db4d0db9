//! The entry points: preview, commit, undo and list.

use std::{collections::HashSet, path::Path, sync::Arc};

use indexmap::IndexMap;
use ring::rand::SystemRandom;
use serde_json::Value as Json;
use tokio::sync::oneshot;

use super::{
    Change, ChangeRecord, CommitRequest, DebugPreview, DebugRequest, Outcome, Preview, actions,
    client::Client,
    commit::{Commit, Work},
    contexts::ContextFinder,
    drafts,
    plan::{Plan, Planner},
    previews::{Prepared, Previews},
    record::{Entry, Part, Record, distinct},
    records::Records,
    secret::SecretVersions,
    settle::keep_settling,
    undo,
};
use crate::{
    cluster::Occasion,
    kubeconfig::{ContextInfo, Problem},
    model::{Error, ErrorCode, Result},
    policy::Policy,
    registry::Registry,
    util::{blocking, now_ms, sha256},
};

const MAX_PREVIEWS_IN_A_COMMIT: usize = 1000;

pub struct Changes {
    registry: Arc<Registry>,
    previews: Arc<Previews>,
    records: Arc<Records>,
    pub secret_versions: Arc<SecretVersions>,
}

impl Changes {
    /// `policy` is the one for what is finished in the background.
    pub fn new(registry: Arc<Registry>, state_folder: &Path, policy: Policy) -> Arc<Self> {
        let records = Records::new(state_folder, registry.event_log.clone());
        let settling = keep_settling(registry.clone(), records.clone(), policy);
        registry.runtime.spawn(registry.root.clone().run_until_cancelled_owned(settling));
        registry.runtime.spawn(registry.root.clone().run_until_cancelled_owned(records.clone().keep_saving()));
        Arc::new(Self { registry, previews: Arc::default(), records, secret_versions: Arc::default() })
    }

    pub async fn preview(&self, context: &str, change: Change, policy: &Policy) -> Result<Preview> {
        let Change::Undo { id } = change else {
            return self
                .preview_plan(context, policy, |planner| async move { Box::pin(actions::plan(&planner, change)).await })
                .await;
        };
        self.records.refresh();
        let record = self.records.get(&id)?;
        let contexts = self.context_finder().of_record(&record);
        let records = self.records.clone();
        let plan = |planner| async move { undo::plan(&planner, &records, &record, &contexts).await };
        self.preview_plan(context, policy, plan).await
    }

    pub async fn preview_debug_container(&self, request: DebugRequest, policy: &Policy) -> Result<DebugPreview> {
        let context = request.context.clone();
        let container = actions::debug::container_name();
        let name = container.clone();
        let plan = |planner| async move { actions::debug::plan(&planner, request, &name).await };
        Ok(DebugPreview { preview: self.preview_plan(&context, policy, plan).await?, container })
    }

    async fn preview_plan<F: Future<Output = Result<Plan>> + Send + 'static>(
        &self,
        context: &str,
        policy: &Policy,
        make_plan: impl FnOnce(Planner) -> F + Send + 'static,
    ) -> Result<Preview> {
        policy.check_unlocked(context)?;
        let connection = self.registry.cluster(context)?;
        let voided = connection.until_stopped();
        let info = self.registry.context(context)?;

        let id = context.to_owned();
        let policy = policy.clone();
        let default_namespace = info.home().to_owned();
        let secret_versions = self.secret_versions.clone();
        let work = |session| async move {
            let client = Client::new(&id, policy, session).await?;
            let cluster = client.cluster.clone();
            let plan = make_plan(Planner { client, default_namespace, secret_versions }).await?;
            blocking(move || Ok((plan.object_previews(), plan, cluster))).await
        };
        let (objects, plan, cluster) = connection.request(&self.registry.runtime, Occasion::Asked, work).await?;

        let preview = Preview {
            token: random_id()?,
            context: context.to_owned(),
            server: info.server.clone(),
            summary: plan.summary.clone(),
            command: kubectl(&info, &plan.arguments).unwrap_or_default(),
            objects,
            warnings: plan.warnings.clone(),
            irreversible: plan.irreversible(),
            confirm: plan.name_to_type(&info.name),
            undoable: plan.steps.iter().any(|step| step.is_undoable()),
        };
        let prepared = Prepared {
            context: context.to_owned(),
            cluster,
            command: kubectl(&info, plan.recorded_arguments.as_ref().unwrap_or(&plan.arguments)),
            summary: plan.summary,
            name_to_type: preview.confirm.clone(),
            steps: plan.steps,
            drain: plan.drain,
            voided,
        };
        self.previews.insert(&self.registry.runtime, &preview.token, prepared);
        Ok(preview)
    }

    pub fn discard(&self, token: &str) {
        self.previews.void(token, "the preview was discarded");
    }

    /// An error means that nothing was sent. Otherwise the record says what became of each object.
    pub async fn commit(self: &Arc<Self>, requests: &[CommitRequest], policy: &Policy) -> Result<ChangeRecord> {
        if !(1..=MAX_PREVIEWS_IN_A_COMMIT).contains(&requests.len()) {
            return Err(Error::invalid(format!("a commit takes between 1 and {MAX_PREVIEWS_IN_A_COMMIT} previews")));
        }
        let previews = self.previews.take(requests, policy)?;
        // A task of its own, so that a caller who goes away leaves no record without its commit.
        let task = self.registry.runtime.spawn(self.clone().run_commit(previews, policy.clone()));
        task.await.map_err(|failure| crate::util::interrupted(&failure))?
    }

    async fn run_commit(self: Arc<Self>, previews: Vec<Prepared>, policy: Policy) -> Result<ChangeRecord> {
        let record = self.new_record(&previews)?;
        let id = record.id.clone();
        self.records.add(record).await?;

        let mut by_context: IndexMap<_, Vec<_>> = IndexMap::new();
        let mut first_entry = 0;
        for (part, prepared) in previews.into_iter().enumerate() {
            let steps = prepared.steps.len();
            by_context.entry(prepared.context.clone()).or_default().push(Work { part, first_entry, prepared });
            first_entry += steps;
        }
        let sendings: Vec<_> =
            by_context.into_iter().map(|(context, work)| self.start(&id, &context, work, &policy)).collect();
        for sending in sendings {
            sending.await.ok();
        }

        let mut finder = self.context_finder();
        let report = self.records.reports(|record| (record.id == id).then(|| finder.of_record(record))).pop();
        self.records.forget_diffs(&id);
        report.ok_or_else(|| Error::internal("recording a change"))
    }

    /// The receiver ends when the task sends nothing more.
    fn start(&self, id: &str, context: &str, work: Vec<Work>, policy: &Policy) -> oneshot::Receiver<()> {
        let (sending, has_sent) = oneshot::channel();
        let parts: Vec<_> = work.iter().map(|work| work.part).collect();
        let summary = self.summary(work.iter().map(|work| &work.prepared));
        let commit = |task: u64| {
            for &index in &parts {
                self.records.update_part(id, index, |part| part.task = Some(task.to_string()));
            }
            Commit::new(self.records.clone(), id, summary, policy.clone(), work, sending)
        };
        match self.registry.start(context, commit, |_| ()) {
            Ok(((), hold)) => hold.keep(),
            Err(error) => {
                parts.iter().for_each(|index| self.records.end_part(id, *index, &format!("{error}, so it ended")))
            }
        }
        has_sent
    }

    fn new_record(&self, previews: &[Prepared]) -> Result<Record> {
        let part = |prepared: &Prepared| Part {
            context: prepared.context.clone(),
            cluster: prepared.cluster.clone(),
            summary: prepared.summary.clone(),
            command: prepared.command.clone(),
            is_running: true,
            progress: None,
            drain: prepared.drain.as_ref().map(|drain| drain.options),
            task: None,
        };
        let mut entries = Vec::new();
        for (part, prepared) in previews.iter().enumerate() {
            entries.extend(prepared.steps.iter().map(|previewed| Entry {
                part,
                address: previewed.step.address.clone(),
                line: previewed.step.source.as_ref().map(|source| source.line()),
                effect: previewed.effect(),
                outcome: Outcome::Waiting,
                error: None,
                warning: None,
                undoable: false,
                undoes: previewed.undoes.as_ref().map(|undone| undone.entry.clone()),
                deadline: None,
                owns_fields: false,
                diff: None,
            }));
        }
        Ok(Record {
            id: random_id()?,
            at: now_ms(),
            summary: self.summary(previews.iter()),
            parts: previews.iter().map(part).collect(),
            entry_count: entries.len(),
            entries,
            other_instance: None,
        })
    }

    fn summary<'a>(&self, previews: impl Iterator<Item = &'a Prepared> + Clone) -> String {
        let steps: Vec<_> = previews.clone().flat_map(|prepared| &prepared.steps).collect();
        let undone =
            distinct(steps.iter().map(|step| step.undoes.as_ref().map_or("", |it| &it.entry.record).to_owned()));
        if let [id] = undone.as_slice()
            && let Ok(record) = self.records.get(id)
        {
            return undo::summary(&record, steps.len());
        }
        match previews.map(|prepared| prepared.summary.as_str()).collect::<Vec<_>>().as_slice() {
            [] => String::new(),
            [only] => (*only).to_owned(),
            [first, others @ ..] => format!("{first}, and {} more", others.len()),
        }
    }

    /// Previews the undo in each of the record's contexts, and commits all as one.
    pub async fn undo(self: &Arc<Self>, id: &str, confirm: Option<&str>, policy: &Policy) -> Result<ChangeRecord> {
        self.records.refresh();
        let record = self.records.get(id)?;
        let contexts = self.context_finder().of_record(&record);
        let positions = undo::undoable_entries(&self.records, &record)?;
        let contexts = distinct(positions.iter().rev().filter_map(|at| contexts[record.entries[*at].part].clone()));
        if contexts.is_empty() {
            let message = "no context leads to the cluster that the change was made in";
            return Err(Error::new(ErrorCode::PreviewVoid, message));
        }
        let mut requests = Vec::new();
        let outcome = async {
            for context in &contexts {
                let preview = self.preview(context, Change::Undo { id: id.to_owned() }, policy).await?;
                requests.push(CommitRequest { token: preview.token, confirm: preview.confirm });
            }
            let names = distinct(requests.iter().filter_map(|request| request.confirm.clone())).join(" ");
            policy.check_typed_name(Some(names.as_str()).filter(|names| !names.is_empty()), confirm)?;
            self.commit(&requests, policy).await
        }
        .await;
        requests.iter().for_each(|request| self.discard(&request.token));
        outcome
    }

    /// Newest first. A record that reaches beyond the policy's scope is left out.
    pub fn list(&self, policy: &Policy) -> Vec<ChangeRecord> {
        self.records.refresh();
        let mut finder = self.context_finder();
        let mut targets = self.records.map(|record| {
            let contexts = finder.of_record(record);
            let target = |entry: &Entry| {
                let context = contexts[entry.part].as_ref().unwrap_or(&record.parts[entry.part].context);
                (context.clone(), entry.address.namespace.clone())
            };
            Some((record.id.clone(), record.entries.iter().map(target).collect::<HashSet<_>>()))
        });
        // A scope is a host's own code, so it is asked while no lock is held.
        targets.retain(|(_, all)| {
            all.iter().all(|(context, namespace)| policy.check_change_scope(context, namespace.as_deref()).is_ok())
        });
        let in_scope: HashSet<_> = targets.into_iter().map(|(id, _)| id).collect();
        self.records.reports(|record| in_scope.contains(&record.id).then(|| finder.of_record(record)))
    }

    pub async fn list_drafts(&self) -> Result<Vec<Json>> {
        drafts::list(&self.records).await
    }

    pub async fn save_drafts(&self, drafts: Vec<Json>) -> Result<Vec<usize>> {
        drafts::save(&self.records, drafts).await
    }

    pub fn journal_problem(&self) -> Option<Problem> {
        self.records.problem()
    }

    /// Writes what the stops at shutdown have recorded.
    pub async fn close(&self) {
        self.records.save().await.ok();
    }

    fn context_finder(&self) -> ContextFinder {
        ContextFinder::new(self.registry.snapshot())
    }
}

/// One that another window cannot guess.
fn random_id() -> Result<String> {
    let bytes =
        ring::rand::generate::<[u8; 32]>(&SystemRandom::new()).map_err(|_| Error::internal("making a token"))?;
    Ok(sha256(&bytes.expose())[..32].to_owned())
}

/// The command for a POSIX shell. `None` without arguments.
fn kubectl(context: &ContextInfo, arguments: &[String]) -> Option<String> {
    let quote = |text: &str| shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned();
    let quote_word = |word: &String| match word.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => format!("{}={}", quote(flag), quote(value)),
        _ => quote(word),
    };
    let mut words = vec!["kubectl".to_owned()];
    words.extend(context.standalone.then(|| format!("--kubeconfig={}", context.source)));
    words.push(format!("--context={}", context.name));
    (!arguments.is_empty()).then(|| words.iter().chain(arguments).map(quote_word).collect::<Vec<_>>().join(" "))
}
