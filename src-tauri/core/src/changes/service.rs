//! The entry points: preview, commit, undo and list.

use std::{collections::HashSet, path::Path, sync::Arc};

use kubetend_client::RequestOrigin;
use kubetend_common::{
    Error, ErrorCode, Result,
    task::{blocking, interrupted},
    text::{distinct, random_token},
};
use kubetend_connections::{registry::Registry, streams::DebugPod};
use kubetend_kinds::gitops::is_gitops;
use kubetend_kubeconfig::Problem;
use serde_json::Value as Json;

use super::{
    Change, ChangeRecord, CommitRequest, DebugPreview, DebugRequest, HelmProgram, NodeShellPreview, NodeShellRequest,
    ObjectDiff, Outcome, Preview, Promotion,
    actions::{self, promote},
    client::ChangeClient,
    command_line::command_line,
    contexts::ContextFinder,
    debug_pods, drafts,
    errors::is_refusal,
    follow_up::run_follow_ups,
    pair::Pair,
    plan::Plan,
    planner::Planner,
    previews::{PendingPreview, Previews},
    records::{ObjectRecord, ProgramJournal, RecordStore},
    secret::SecretVersions,
    start::NewCommit,
    undo,
};
use crate::{loans::WriteJournal, policy::Policy};

const MAX_PREVIEWS_IN_A_COMMIT: usize = 1000;

pub struct Changes {
    registry: Arc<Registry>,
    previews: Arc<Previews>,
    records: Arc<RecordStore>,
    pub secret_versions: Arc<SecretVersions>,
    pub helm: Arc<HelmProgram>,
}

impl Changes {
    /// `policy` applies to the writes that the background task makes.
    pub fn new(registry: Arc<Registry>, state_folder: &Path, policy: Policy, helm: Arc<HelmProgram>) -> Arc<Self> {
        let records = RecordStore::new(state_folder, registry.event_log.clone());
        let follow_ups = run_follow_ups(registry.clone(), records.clone(), policy);
        registry.runtime.spawn(registry.shutdown_token.clone().run_until_cancelled_owned(follow_ups));
        registry
            .runtime
            .spawn(registry.shutdown_token.clone().run_until_cancelled_owned(records.clone().keep_saving()));
        Arc::new(Self { registry, previews: Arc::default(), records, secret_versions: Arc::default(), helm })
    }

    pub async fn preview(&self, context: &str, change: Change, policy: &Policy) -> Result<Preview> {
        match change {
            Change::Undo { id } => self.preview_undo(context, &id, policy).await,
            Change::Promote(promotion) => self.preview_promotion(context, promotion, policy).await,
            change => {
                let plan = |planner| async move { Box::pin(actions::plan(&planner, change)).await };
                self.preview_plan(context, policy, plan).await
            }
        }
    }

    async fn preview_promotion(&self, context: &str, promotion: Promotion, policy: &Policy) -> Result<Preview> {
        policy.check_unlocked(context)?;
        let origin = self.registry.context(&promotion.from_context)?;
        let read = {
            let (promotion, policy, origin) = (promotion.clone(), policy.clone(), origin.clone());
            |session| async move { promote::read_source(&session, &promotion, origin.default_namespace(), &policy).await }
        };
        let source =
            self.registry.cluster(&origin.id)?.request(&self.registry.runtime, RequestOrigin::User, read).await?;
        let plan = |planner| async move {
            let mut plan = promote::plan(&planner, promotion, source, &origin.name).await?;
            actions::add_controller_consequences(&planner, &mut plan).await;
            Ok(plan)
        };
        self.preview_plan(context, policy, plan).await
    }

    async fn preview_undo(&self, context: &str, id: &str, policy: &Policy) -> Result<Preview> {
        self.records.refresh();
        let record = self.records.get(id)?;
        let contexts = self.context_finder(policy).of_record(&record);
        let plan = |planner| async move { undo::plan(&planner, &record, &contexts).await };
        self.preview_plan(context, policy, plan).await
    }

    pub async fn preview_debug_container(&self, request: DebugRequest, policy: &Policy) -> Result<DebugPreview> {
        let context = request.context.clone();
        let container = actions::debug::container_name();
        let name = container.clone();
        let plan = |planner| async move { actions::debug::plan(&planner, request, &name).await };
        Ok(DebugPreview { preview: self.preview_plan(&context, policy, plan).await?, container })
    }

    pub async fn preview_node_shell(&self, request: NodeShellRequest, policy: &Policy) -> Result<NodeShellPreview> {
        let context = request.context.clone();
        let pod = actions::node_shell::pod_name(&request.node);
        let name = pod.clone();
        let plan = |planner| async move { actions::node_shell::plan(&planner, request, &name).await };
        Ok(NodeShellPreview { preview: self.preview_plan(&context, policy, plan).await?, pod })
    }

    /// Keeps a debug pod from being deleted until the terminal that gets the result has ended.
    pub fn claim_debug_pod(&self, context: &str, namespace: &str, pod: &str) -> Result<DebugPod> {
        debug_pods::claim(&self.registry, &self.records, context, namespace, pod)
    }

    pub fn program_journal(&self) -> Arc<dyn WriteJournal> {
        Arc::new(ProgramJournal(self.records.clone()))
    }

    /// Returns the namespace of each GitOps object that a recorded change has written, once for each write.
    pub fn namespaces_of_gitops_writes(&self) -> Vec<String> {
        let by_record = self.records.filter_map(|record| {
            let written = record.objects.iter().filter(|it| !it.is_pending() && is_gitops(&it.address.kind.resource));
            Some(written.filter_map(|object| object.address.namespace.clone()).collect::<Vec<_>>())
        });
        by_record.concat()
    }

    async fn preview_plan<F: Future<Output = Result<Plan>> + Send + 'static>(
        &self,
        context: &str,
        policy: &Policy,
        make_plan: impl FnOnce(Planner) -> F + Send + 'static,
    ) -> Result<Preview> {
        policy.check_unlocked(context)?;
        let connection = self.registry.cluster(context)?;
        let voided = connection.stop_token();
        let info = self.registry.context(context)?;

        let id = context.to_owned();
        let policy = policy.clone();
        let default_namespace = info.default_namespace().to_owned();
        let secret_versions = self.secret_versions.clone();
        let records = self.records.clone();
        let rules = self.registry.rule_source.get().cloned();
        let helm = self.helm.clone();
        let work = |session| async move {
            let client = ChangeClient::new(&id, policy, session).await?;
            let cluster = client.cluster.clone();
            let plan = make_plan(Planner { client, default_namespace, secret_versions, records, rules, helm }).await?;
            blocking(move || Ok((plan.object_previews(), plan, cluster))).await
        };
        let (objects, plan, cluster) = connection.request(&self.registry.runtime, RequestOrigin::User, work).await?;

        let preview = Preview {
            token: random_token()?,
            context: context.to_owned(),
            server: info.server.clone(),
            summary: plan.summary.clone(),
            command: command_line(plan.tool, &info, &plan.arguments).unwrap_or_default(),
            objects,
            consequences: plan.consequences.clone(),
            managed: plan.managed_changes(),
            warnings: plan.warnings.clone(),
            irreversible: plan.irreversible(),
            confirm: plan.name_to_type(&info.name),
            undoable: plan.steps.iter().any(|step| step.is_undoable()),
        };
        let arguments = plan.recorded_arguments.unwrap_or(plan.arguments);
        let pending = PendingPreview {
            context: context.to_owned(),
            cluster,
            tool: plan.tool,
            command: command_line(plan.tool, &info, &arguments),
            arguments,
            summary: plan.summary,
            name_to_type: preview.confirm.clone(),
            steps: plan.steps,
            drain: plan.drain,
            helm: plan.helm,
            voided,
        };
        self.previews.insert(&self.registry.runtime, &preview.token, pending);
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
        let id = random_token()?;
        let commit = NewCommit {
            id: id.clone(),
            registry: self.registry.clone(),
            records: self.records.clone(),
            policy: policy.clone(),
        };
        let changes = self.clone();
        // Spawned, so that the commit goes on if the caller drops this future.
        let task = self.registry.runtime.spawn(async move {
            commit.run(previews).await?;
            let mut finder = changes.context_finder(&commit.policy);
            let report = changes.records.reports(&mut finder, |record| record.id == id).pop();
            changes.records.forget_diffs(&id);
            report.ok_or_else(|| Error::internal("recording a change"))
        });
        task.await.map_err(|failure| interrupted(&failure))?
    }

    /// Previews the undo in each of the record's contexts, and commits all as one.
    /// A context in which the undo is refused does not hold up the others.
    pub async fn undo(self: &Arc<Self>, id: &str, confirm: Option<&str>, policy: &Policy) -> Result<ChangeRecord> {
        self.records.refresh();
        let record = self.records.get(id)?;
        let contexts = self.context_finder(policy).of_record(&record);
        let positions = undo::undoable_objects(&self.records, &record)?;
        let contexts = distinct(positions.iter().rev().filter_map(|at| contexts[record.objects[*at].preview].clone()));
        if contexts.is_empty() {
            let message = "no context leads to the cluster that the change was made in";
            return Err(Error::new(ErrorCode::PreviewVoid, message));
        }
        let mut requests = Vec::new();
        let outcome = async {
            let mut refusal = None;
            for context in &contexts {
                match self.preview(context, Change::Undo { id: id.to_owned() }, policy).await {
                    Ok(preview) => requests.push(CommitRequest { token: preview.token, confirm: preview.confirm }),
                    Err(error) if is_refusal(&error) => refusal = refusal.or(Some(error)),
                    Err(error) => return Err(error),
                }
            }
            if let Some(error) = refusal.filter(|_| requests.is_empty()) {
                return Err(error);
            }
            let names = distinct(requests.iter().filter_map(|request| request.confirm.clone())).join(" ");
            policy.check_typed_name(Some(names.as_str()).filter(|names| !names.is_empty()), confirm)?;
            self.commit(&requests, policy).await
        }
        .await;
        requests.iter().for_each(|request| self.discard(&request.token));
        outcome
    }

    /// Returns the records, newest first, without those that reach beyond the policy's scope.
    pub fn list(&self, policy: &Policy) -> Vec<ChangeRecord> {
        self.records.refresh();
        let mut finder = self.context_finder(policy);
        let mut targets = self.records.filter_map(|record| {
            let contexts = finder.of_record(record);
            let target = |object: &ObjectRecord| {
                let context = contexts[object.preview].as_ref().unwrap_or(&record.previews[object.preview].context);
                (context.clone(), object.address.namespace.clone())
            };
            Some((record.id.clone(), record.objects.iter().map(target).collect::<HashSet<_>>()))
        });
        // A scope is a host's own code, so it is asked while no lock is held.
        targets.retain(|(_, all)| {
            all.iter().all(|(context, namespace)| policy.check_change_scope(context, namespace.as_deref()).is_ok())
        });
        let in_scope: HashSet<_> = targets.into_iter().map(|(id, _)| id).collect();
        self.records.reports(&mut finder, |record| in_scope.contains(&record.id))
    }

    /// Leaves out the objects of which the journal has no copies, such as those that Helm has changed.
    pub async fn diffs(&self, id: &str, policy: &Policy) -> Result<Vec<ObjectDiff>> {
        let record = self.records.get(id)?;
        let contexts = self.context_finder(policy).of_record(&record);
        let mut diffs = Vec::new();
        for (position, object) in record.objects.iter().enumerate().filter(|(_, it)| it.outcome == Outcome::Made) {
            let context = contexts[object.preview].as_ref().unwrap_or(&record.previews[object.preview].context);
            let address = &object.address;
            policy.check_change_scope(context, address.namespace.as_deref())?;
            let Ok(copies) = self.records.copies(&record.key(position)).await else { continue };
            let diff = Pair::new(address.clone(), copies.before.clone(), copies.after.clone()).diff(false);
            let namespace = address.namespace.clone().unwrap_or_default();
            diffs.push(ObjectDiff { title: object.title(), context: context.clone(), namespace, diff });
        }
        Ok(diffs)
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

    fn context_finder(&self, policy: &Policy) -> ContextFinder {
        ContextFinder::new(self.registry.snapshot(), policy)
    }
}
