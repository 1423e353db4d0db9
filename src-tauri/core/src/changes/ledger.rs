//! The previews that wait for a commit, and the changes that were made.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use indexmap::IndexMap;
use parking_lot::Mutex;
use ring::rand::SystemRandom;
use tokio::sync::oneshot;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    Change, ChangeRecord, ChangeState, Preview, actions,
    commit::{CONTEXT_CHANGED, Commit, Work, void},
    plan::{Plan, Planner, Sketch},
    record::Record,
    step::Step,
    wire::{Gate, Wire},
};
use crate::{
    cluster::Occasion,
    kubeconfig::ContextInfo,
    model::{Error, ErrorCode, Event, Result},
    registry::{Registry, Vitals},
    util::{blocking, from_now, now_ms, sha256},
};

/// Fails for a context and a namespace where the caller may change nothing. `None` is the cluster as a whole.
pub type Limit = Arc<dyn Fn(&str, Option<&str>) -> Result<()> + Send + Sync>;

const PREVIEW_LIFE: Duration = Duration::from_secs(15 * 60);
const MAX_PREVIEWS: usize = 1000;
const MAX_RECORDS: usize = 500;
const TOO_OLD: &str = "the preview is more than 15 minutes old";

pub struct Ledger {
    registry: Arc<Registry>,
    gate: Gate,
    /// By token. One that is void stays for a while, to say why.
    previews: Mutex<IndexMap<String, Result<Waiting, &'static str>>>,
    records: Mutex<VecDeque<Arc<Record>>>,
}

struct Waiting {
    draft: Draft,
    until: i64,
    voided: CancellationToken,
    _sweeper: AbortOnDropHandle<()>,
}

/// A change that the server has tried.
struct Draft {
    context: String,
    summary: String,
    command: Option<String>,
    tenure: CancellationToken,
    work: Work,
    undoes: Option<Arc<Record>>,
}

impl Ledger {
    pub fn new(registry: Arc<Registry>, gate: Gate) -> Arc<Self> {
        Arc::new(Self { registry, gate, previews: Mutex::default(), records: Mutex::default() })
    }

    pub async fn preview(self: &Arc<Self>, context: &str, change: Change, limit: Limit) -> Result<Preview> {
        (self.gate)(context)?;
        let (cluster, tenure) = self.registry.tenure(context)?;
        let (voided, info) = (cluster.until_stopped(), self.registry.context(context)?);
        let undoes = if let Change::Undo { id } = &change { Some(self.record(id)?) } else { None };
        // After the look-up of the client, so that it is known to be of the cluster that was changed.
        let undo = undoes
            .as_ref()
            .map(|record| record.steps_back(context).map(|steps| (record.info().summary, steps)))
            .transpose()?;
        if let Some(record) = &undoes {
            self.admit(context, &record.places, &limit)?;
        }
        let (id, gate, home) = (context.to_owned(), self.gate.clone(), info.home().to_owned());
        let work = |session| async move {
            let wire = Wire::dry(&id, gate, session);
            let planner = Planner { wire, home, bounds: Box::new(move |namespace| limit(&id, namespace)) };
            match undo {
                Some((summary, steps)) => actions::undo(&planner, &summary, steps).await,
                None => Box::pin(actions::plan(&planner, change)).await,
            }
        };
        let plan = cluster.request(&self.registry.runtime, Occasion::Asked, work).await?;
        let Plan { summary, arguments, steps, drain, sketches, warnings, irreversible, confirm, .. } = plan;
        let preview = Preview {
            token: random_id()?,
            context: context.to_owned(),
            command: if arguments.is_empty() { String::new() } else { kubectl(&info, arguments) },
            server: info.server,
            objects: blocking(|| Ok(sketches.into_iter().map(Sketch::draw).collect())).await?,
            undoable: steps.iter().any(|step| step.undoable),
            summary: summary.clone(),
            warnings,
            irreversible,
            confirm,
        };
        let work = Work { cluster: Arc::downgrade(&cluster), steps, drain, undoing: None };
        let draft = Draft {
            context: context.to_owned(),
            summary,
            command: Some(preview.command.clone()).filter(|it| !it.is_empty()),
            tenure,
            work,
            undoes,
        };
        self.hold(&preview.token, draft, voided);
        Ok(preview)
    }

    fn hold(self: &Arc<Self>, token: &str, draft: Draft, voided: CancellationToken) {
        let (ledger, key, ended) = (Arc::downgrade(self), token.to_owned(), voided.clone());
        // Locked first, so that the sweeper finds what it is to sweep.
        let mut previews = self.previews.lock();
        let sweeper = self.registry.runtime.spawn(async move {
            let why = tokio::time::timeout(PREVIEW_LIFE, ended.cancelled()).await.map_or(TOO_OLD, |()| CONTEXT_CHANGED);
            if let Some(ledger) = ledger.upgrade()
                && let Some(entry @ Ok(_)) = ledger.previews.lock().get_mut(&key)
            {
                *entry = Err(why);
            }
        });
        let waiting =
            Waiting { draft, until: from_now(PREVIEW_LIFE), voided, _sweeper: AbortOnDropHandle::new(sweeper) };
        previews.insert(token.to_owned(), Ok(waiting));
        if previews.len() > MAX_PREVIEWS {
            previews.shift_remove_index(0);
        }
    }

    /// Frees what a preview holds, for one that will not be committed.
    pub fn discard(&self, token: &str) {
        if let Some(entry @ Ok(_)) = self.previews.lock().get_mut(token) {
            *entry = Err("the preview was discarded");
        }
    }

    pub async fn commit(&self, token: &str, limit: &Limit) -> Result<ChangeRecord> {
        let mut draft = self.take(token, limit)?;
        draft.work.undoing = draft.undoes.as_ref().map(Record::begin_undo).transpose()?;
        self.launch(draft).await
    }

    /// A lock or a limit leaves the token unused.
    fn take(&self, token: &str, limit: &Limit) -> Result<Draft> {
        let mut previews = self.previews.lock();
        let entry = previews.get_mut(token).ok_or_else(|| void("there is no such preview"))?;
        let Waiting { draft, until, voided, .. } = entry.as_ref().map_err(|why| void(why))?;
        if voided.is_cancelled() || *until < now_ms() {
            return Err(void(if voided.is_cancelled() { CONTEXT_CHANGED } else { TOO_OLD }));
        }
        self.admit(&draft.context, &places(&draft.work.steps), limit)?;
        std::mem::replace(entry, Err("the preview has been committed already")).map(|it| it.draft).map_err(void)
    }

    fn admit(&self, context: &str, places: &[Option<String>], limit: &Limit) -> Result<()> {
        places.iter().try_for_each(|namespace| limit(context, namespace.as_deref()))?;
        (self.gate)(context)
    }

    pub async fn undo(self: &Arc<Self>, id: &str, limit: &Limit) -> Result<ChangeRecord> {
        let record = self.record(id)?;
        record.steps_back(&record.context)?;
        let preview = self.preview(&record.context, Change::Undo { id: id.to_owned() }, limit.clone()).await?;
        self.commit(&preview.token, limit).await
    }

    fn record(&self, id: &str) -> Result<Arc<Record>> {
        let record = self.records.lock().iter().find(|record| record.id == id).cloned();
        record.ok_or_else(|| Error::new(ErrorCode::NotFound, "there is no such change"))
    }

    /// Newest first.
    pub fn list(&self, limit: &Limit) -> Vec<ChangeRecord> {
        let is_within =
            |record: &&Arc<Record>| record.places.iter().all(|it| limit(&record.context, it.as_deref()).is_ok());
        self.records.lock().iter().filter(is_within).map(|record| record.info()).collect()
    }

    async fn launch(&self, Draft { context, summary, command, tenure, work, .. }: Draft) -> Result<ChangeRecord> {
        let info = ChangeRecord {
            id: random_id()?,
            context: context.clone(),
            at: now_ms(),
            summary,
            command,
            state: ChangeState::Sending,
            error: None,
            objects: Vec::new(),
            undoable: false,
            progress: None,
            task: None,
        };
        let record = Record::new(&self.registry, info, places(&work.steps), tenure);
        let (answer, outcome) = oneshot::channel();
        let commit = |task: u64| {
            record.update(|info| info.task = Some(task.to_string()));
            Commit::new(record.clone(), work, self.gate.clone(), Vitals::new(&self.registry.event_log), answer)
        };
        self.registry.start(&context, commit, |_| ())?.1.keep();
        {
            let mut records = self.records.lock();
            records.push_front(record.clone());
            records.truncate(MAX_RECORDS);
        }
        self.registry.event_log.emit(Event::ChangesChanged);
        outcome.await.unwrap_or_else(|_| Err(Error::internal("making a change"))).map(|()| record.info())
    }
}

fn places(steps: &[Step]) -> Vec<Option<String>> {
    steps.iter().map(|step| step.address.namespace.clone()).collect()
}

/// One that another window cannot guess.
fn random_id() -> Result<String> {
    let bytes =
        ring::rand::generate::<[u8; 32]>(&SystemRandom::new()).map_err(|_| Error::internal("making a token"))?;
    Ok(sha256(&bytes.expose())[..32].to_owned())
}

fn kubectl(context: &ContextInfo, arguments: Vec<String>) -> String {
    let file = context.standalone.then(|| format!("--kubeconfig={}", context.source));
    let quote = |text: &str| shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned();
    let word = |word: String| match word.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => format!("{}={}", quote(flag), quote(value)),
        _ => quote(&word),
    };
    let words = ["kubectl".to_owned()].into_iter().chain(file).chain([format!("--context={}", context.name)]);
    words.chain(arguments).map(word).collect::<Vec<_>>().join(" ")
}
