//! A `Kubetend` on a temporary home, with blocking helpers.

use std::{collections::BTreeMap, fmt::Debug, ops::Deref, path::PathBuf, process::Command, time::Duration};

use kubetend_core::*;
use kubetend_testkit::*;
use parking_lot::Mutex;
use tokio::{runtime::Runtime, sync::broadcast};

pub struct App {
    core: Kubetend,
    events: Mutex<broadcast::Receiver<Event>>,
    pub runtime: Runtime,
}

impl Deref for App {
    type Target = Kubetend;

    fn deref(&self) -> &Kubetend {
        &self.core
    }
}

pub fn options(home: &Home) -> Options {
    Options::new(home.path("state")).kubeconfigs([home.config()])
}

impl App {
    pub fn open(home: &Home) -> Self {
        Self::with(options(home))
    }

    pub fn with(options: Options) -> Self {
        let runtime = Runtime::new().unwrap();
        let core = Kubetend::new(options, runtime.handle().clone());
        Self { events: Mutex::new(core.events()), core, runtime }
    }

    pub fn on(contexts: &[(&str, Json, Json)]) -> (Home, Self) {
        let home = Home::default();
        home.write_config(contexts);
        let app = Self::open(&home);
        (home, app)
    }

    #[track_caller]
    pub fn run<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(async { tokio::time::timeout(Duration::from_secs(70), work).await }).expect("timed out")
    }

    pub fn start(&self, context: &str, resource: &str) -> String {
        self.start_watcher(WatchRequest::new(context, resource)).unwrap().id
    }

    #[track_caller]
    pub fn live(&self, context: &str, resource: &str) -> String {
        self.reaches(&self.start(context, resource), WatcherState::Live).id
    }

    /// Starts a watcher in each of the namespaces `n0`, `n1` and so on.
    pub fn start_many(&self, context: &str, amount: usize) -> Vec<String> {
        let request = |space| WatchRequest::new(context, "pods").namespace(format!("n{space}"));
        (0..amount).map(|space| self.start_watcher(request(space)).unwrap().id).collect()
    }

    #[track_caller]
    pub fn all_reach(&self, ids: &[String], state: WatcherState) {
        for id in ids {
            self.reaches(id, state);
        }
    }

    /// Each watcher's change since the last call.
    pub fn changes(&self) -> Vec<WatcherInfo> {
        let change = |event| if let Event::WatcherChanged(info) = event { Some(*info) } else { None };
        self.drain().into_iter().filter_map(change).collect()
    }

    #[track_caller]
    pub fn info(&self, id: &str) -> WatcherInfo {
        self.list_watchers().into_iter().find(|watcher| watcher.id == id).expect("no such watcher")
    }

    #[track_caller]
    pub fn reaches(&self, id: &str, state: WatcherState) -> WatcherInfo {
        eventually(|| {
            Some(self.info(id)).filter(|info| info.status.state == state).ok_or_else(|| format!("{:?}", self.info(id)))
        })
    }

    #[track_caller]
    pub fn blocked(&self, id: &str) -> Error {
        self.reaches(id, WatcherState::Blocked).status.error.unwrap()
    }

    pub fn keys(&self, id: &str) -> Vec<String> {
        self.list_cached(id).unwrap().into_iter().map(|item| item.key).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.list_contexts().contexts.into_iter().map(|context| context.name).collect()
    }

    pub fn drain(&self) -> Vec<Event> {
        let mut events = self.events.lock();
        std::iter::from_fn(|| events.try_recv().ok()).collect()
    }

    #[track_caller]
    pub fn next_change(&self) -> ContextsChanged {
        let mut events = self.events.lock();
        loop {
            if let Event::ContextsChanged(change) = self.run(events.recv()).unwrap() {
                return change;
            }
        }
    }

    /// Takes a change as JavaScript gives it.
    pub fn preview(&self, context: &str, change: Json) -> Result<Preview> {
        self.run(self.preview_change(context, serde_json::from_value(change).unwrap()))
    }

    /// Types the name, if the preview asks for one.
    pub fn commit(&self, preview: &Preview) -> Result<ChangeRecord> {
        self.run(self.commit_change(&preview.token, preview.confirm.as_deref()))
    }

    #[track_caller]
    pub fn make(&self, context: &str, change: Json) -> ChangeRecord {
        self.commit(&self.preview(context, change).unwrap()).unwrap()
    }

    pub fn undo(&self, record: &ChangeRecord) -> Result<ChangeRecord> {
        self.run(self.undo_change(&record.id, None))
    }

    /// The record as it is now.
    pub fn record(&self, record: &ChangeRecord) -> ChangeRecord {
        self.list_changes().into_iter().find(|it| it.id == record.id).unwrap()
    }

    /// Waits until the view has a row of this name, with a tone that `fits`.
    #[track_caller]
    pub fn row_is(&self, view: &View, name: &str, fits: impl Fn(&Row) -> bool) {
        let mut row = None;
        eventually(|| {
            if let Ok(frame) = self.run(async { tokio::time::timeout(Duration::from_secs(1), view.next()).await }) {
                row = frame.rows.into_iter().find(|row| row.id.name == name);
            }
            if row.as_ref().is_some_and(&fits) { Ok(()) } else { Err(format!("the row {name} is {row:?}")) }
        });
    }

    /// Takes a question as JavaScript gives it.
    pub fn ask(&self, question: Json) -> Insight {
        self.open_insight(serde_json::from_value(question).unwrap(), &[], "test").unwrap()
    }

    /// Waits until what `pick` takes from a frame that is not loading is `expected`, and returns that frame.
    #[track_caller]
    pub fn answers<T: PartialEq<U> + Debug, U: Debug>(
        &self,
        insight: &Insight,
        pick: impl Fn(&Json) -> T,
        expected: U,
    ) -> Json {
        let mut frame = Json::Null;
        eventually(|| {
            let next = self.run(async { tokio::time::timeout(Duration::from_millis(2500), insight.next()).await });
            frame = next.map_or(frame.take(), |next| json!(next));
            match (frame["isLoading"] == false).then(|| pick(&frame["answer"])) {
                Some(found) if found == expected => Ok(frame.clone()),
                found => Err(format!("expected {expected:#?}, and last heard {found:#?}")),
            }
        })
    }

    /// Returns the loan's id too.
    pub fn lend(&self, context: &str) -> (String, Borrower) {
        let loan = self.lend_context(LoanRequest::new(context)).unwrap();
        (loan.id, Borrower::new(&loan.kubeconfig))
    }

    pub fn history_text(&self) -> String {
        self.history().into_iter().map(|entry| entry.message + "\n").collect()
    }

    /// Applies batches to `seen` until `done`. Returns the last batch.
    #[track_caller]
    pub fn follow(
        &self,
        subscription: &mut Subscription,
        seen: &mut ItemsByKey,
        done: impl Fn(&ItemsByKey, &Batch) -> bool,
    ) -> Batch {
        loop {
            let batch = self.run(subscription.next()).expect("the subscription ended");
            if batch.reset {
                seen.clear();
            }
            seen.extend(batch.upserted.iter().map(|item| (item.key.clone(), item.clone())));
            for key in &batch.deleted {
                assert!(seen.remove(key).is_some(), "{key} was never there");
            }
            if done(seen, &batch) {
                return batch;
            }
        }
    }
}

pub type ItemsByKey = BTreeMap<String, Item>;

pub fn is_live(_: &ItemsByKey, batch: &Batch) -> bool {
    batch.status.state == WatcherState::Live && !batch.more
}

pub fn object(item: &Item) -> Json {
    serde_json::from_str(item.object.as_ref().unwrap().get()).unwrap()
}

pub fn token(token: &str) -> Json {
    json!({ "token": token })
}

/// A cluster with the pod `shop/web`, on the stand-in kubelet.
pub fn with_a_pod() -> (Cluster, Kubelet) {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    cluster.api.create(workloads::bare_pod("shop", "web"));
    (cluster, kubelet)
}

/// An administrator's context that reaches the cluster through a relay.
pub fn through<'a>(name: &'a str, cluster: &Cluster, relay: &Relay) -> (&'a str, Json, Json) {
    (name, cluster.entry_at(&relay.url("https")), token(ADMIN_TOKEN))
}

/// By the server's audit: how many pages of this resource have been listed.
pub fn pages(cluster: &Cluster, resource: &str) -> usize {
    cluster.audit().pages.iter().filter(|page| page.resource == resource).count()
}

/// A context that is never contacted.
pub fn offline(name: &str) -> (&str, Json, Json) {
    (name, json!({ "server": "https://cluster.invalid" }), token("offline-token"))
}

pub fn pod_list(names: &[&str], metadata: Json) -> Json {
    json!({ "metadata": metadata, "items": names.iter().map(|name| json!({ "metadata": { "name": name } })).collect::<Json>() })
}

/// Lists one pod, and then has nothing to say.
pub fn one_pod(exchange: &mut Exchange) -> std::io::Result<()> {
    if exchange.is_watch() {
        exchange.quiet_watch()
    } else {
        exchange.json(200, &pod_list(&["only"], json!({ "resourceVersion": "1" })))
    }
}

/// Runs the calling test again in a process of its own, for its environment, limits or death.
/// `wrapper` is shell text to run before it.
pub fn child(home: &Home, wrapper: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("{wrapper}\nexec \"$@\""), "sh"]).arg(std::env::current_exe().unwrap());
    command
        .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
        .env("KUBETEND_TEST_HOME", home.path(""));
    command
}

/// In such a process: the options for the parent's home.
pub fn in_child() -> Option<Options> {
    let home = PathBuf::from(std::env::var_os("KUBETEND_TEST_HOME")?);
    Some(Options::new(home.join("state")).kubeconfigs([home.join("config")]))
}

#[track_caller]
pub fn passes(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
    text
}

pub fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

/// `web: was evicted`, for each cause of an answer to `problems`, sorted.
pub fn causes(answer: &Json) -> Vec<String> {
    let each = |group: &Json| {
        items(&group["troubles"])
            .iter()
            .map(|it| format!("{}: {}", text(&group["target"]["name"]), text(&it["cause"])))
            .collect::<Vec<_>>()
    };
    let mut all: Vec<_> = items(&answer["groups"]).iter().flat_map(each).collect();
    all.sort();
    all
}
