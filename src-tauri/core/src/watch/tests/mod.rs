//! The timing of a watcher, on a paused clock, against a model of a server.

mod model;

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{
    sync::{broadcast, watch},
    time::sleep,
};
use tokio_util::sync::CancellationToken;

use self::model::Model;
use super::{
    Watcher, attempts,
    follow::{Follower, GRACE},
    writer::Writer,
};
use crate::{
    cluster::Scope,
    model::{
        Detail, Error, ErrorCode, Event, WatchRequest,
        WatcherState::{self, *},
    },
    registry::{ContextHandle, Disruption, EventLog, Job, Run},
};

const SECOND: Duration = Duration::from_secs(1);

struct Rig {
    server: Model,
    watcher: Arc<Watcher>,
    events: broadcast::Receiver<Event>,
}

impl Rig {
    /// A watcher on a server that holds these objects, a second after its start.
    async fn start(names: &[&str], prepare: impl FnOnce(&mut model::State)) -> Self {
        let (server, event_log) = (Model::default(), Arc::new(EventLog::new()));
        names.iter().for_each(|name| server.write(name, Some(&format!("uid-{name}"))));
        server.0.lock().watch_length = 1800 * SECOND;
        prepare(&mut server.0.lock());
        let (events, watcher) =
            (event_log.listen(), Arc::new(Watcher::new(1, WatchRequest::new("a", "pods"), event_log)));
        let writer = Writer::new(watcher.clone(), Scope::new(CancellationToken::new()), Default::default());
        let source = server.clone();
        tokio::spawn(async move {
            attempts::repeat(Follower::new(&writer, || Ok(source.clone())), &writer, watch::channel(()).1, Weak::new())
                .await;
        });
        sleep(SECOND).await;
        Self { server, watcher, events }
    }

    /// One that has been live on `a`, `b` and `c` for a minute.
    async fn live() -> Self {
        let mut rig = Self::start(&["a", "b", "c"], |_| {}).await;
        sleep(60 * SECOND).await;
        assert_eq!((rig.server.requests(), rig.states()), (vec!["list 200".into(), "watch 3".into()], vec![Live]));
        rig
    }

    fn cut(&self) {
        self.server.end_watches(Some(Error::new(ErrorCode::Unreachable, "cut")));
    }

    fn now(&self) -> (WatcherState, String) {
        (self.watcher.info().status.state, self.watcher.items().into_iter().map(|item| item.key).collect())
    }

    /// Each state since the last call, with how many objects it had on entering that.
    fn changes(&mut self) -> Vec<(WatcherState, usize)> {
        let mut changes = Vec::new();
        while let Ok(Event::WatcherChanged(info)) = self.events.try_recv() {
            changes.push((info.status.state, info.objects));
        }
        changes.dedup();
        changes
    }

    fn states(&mut self) -> Vec<WatcherState> {
        let mut states: Vec<_> = self.changes().into_iter().map(|(state, _)| state).collect();
        states.dedup();
        states
    }

    fn lists(&self) -> usize {
        self.server.requests().iter().filter(|request| request.starts_with("list")).count()
    }
}

#[tokio::test(start_paused = true)]
async fn after_a_cut_it_resumes_and_is_live_only_once_it_has_caught_up() {
    let mut rig = Rig::live().await;
    rig.cut();
    sleep(SECOND / 5).await;
    assert_eq!(rig.server.requests(), ["look", "look", "watch 3"]);
    assert_eq!(rig.changes(), [(Retrying, 3), (Live, 3)]);

    sleep(60 * SECOND).await;
    rig.cut();
    ["c", "a"].iter().for_each(|name| rig.server.write(name, None));
    sleep(SECOND / 5).await;
    assert_eq!(rig.server.requests(), ["look", "look", "look", "look", "watch 3"]);
    assert_eq!((rig.changes(), rig.now()), (vec![(Retrying, 3), (Live, 1)], (Live, "b".into())));
}

#[tokio::test(start_paused = true)]
async fn the_rows_of_another_history_are_dropped_before_its_list_comes() {
    let uid = |name: &str| (name.to_owned(), Some(format!("uid-{name}")));
    let other = |name: &str| (name.to_owned(), Some("other".to_owned()));
    for (case, writes, keys) in [
        ("restored", vec![uid("a"), uid("b")], "ab"),
        ("restored, and written to since", vec![uid("a"), uid("b"), uid("a"), uid("b"), uid("a"), uid("b")], "ab"),
        ("restored to before a deletion", vec![uid("a"), uid("b"), uid("c"), uid("a"), uid("a")], "abc"),
        ("made anew with the same names", vec![other("x"), other("b"), other("c"), ("x".into(), None)], "bc"),
    ] {
        let mut rig = Rig::live().await;
        rig.server.write("a", None);
        sleep(SECOND).await;
        rig.cut();
        rig.server.0.lock().writes = writes;
        sleep(SECOND).await;
        assert_eq!(rig.changes(), [(Retrying, 2), (Starting, 0), (Live, keys.len())], "{case}");
        assert_eq!(rig.now().1, keys, "{case}");
    }
}

#[tokio::test(start_paused = true)]
async fn it_lists_again_when_the_server_has_forgotten_its_version() {
    let rig = Rig::live().await;
    rig.cut();
    rig.server.write("c", None);
    rig.server.0.lock().compacted = 4;
    sleep(SECOND).await;
    assert_eq!((rig.lists(), rig.now()), (1, (Live, "ab".into())));
}

#[tokio::test(start_paused = true)]
async fn it_lists_again_where_it_cannot_check_or_the_server_fails_on_its_version() {
    for refusal in [("look", 400), ("look", 500), ("watch 3", 500)] {
        let rig = Rig::live().await;
        rig.cut();
        rig.server.write("a", Some("uid-a"));
        rig.server.0.lock().refusal = Some(refusal);
        sleep(SECOND).await;
        assert_eq!((rig.lists(), rig.now()), (1, (Live, "abc".into())), "{refusal:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_ends_on_time_or_is_reset_by_a_proxy_is_renewed_unseen() {
    let mut rig = Rig::live().await;
    sleep(1800 * SECOND).await;
    assert_eq!(rig.server.requests(), ["watch 3"]);
    for _ in 0..10 {
        rig.server.end_watches(Some(Error::new(ErrorCode::Unreachable, "reset").with(Detail::StreamReset)));
        sleep(60 * SECOND).await;
    }
    assert_eq!((rig.lists(), rig.states(), rig.server.open_watches()), (0, vec![], 1));
}

#[tokio::test(start_paused = true)]
async fn a_renewal_that_takes_long_is_not_live() {
    let rig = Rig::live().await;
    rig.server.0.lock().delay = 10 * SECOND;
    rig.server.end_watches(None);
    sleep(GRACE + SECOND / 100).await;
    let status = rig.watcher.info().status;
    assert_eq!((status.state, status.stale_since.is_some(), rig.server.open_watches()), (Starting, true, 0));
    sleep(20 * SECOND).await;
    assert_eq!((rig.now().0, rig.server.open_watches()), (Live, 1));
}

#[tokio::test(start_paused = true)]
async fn a_refusal_for_a_moment_keeps_the_rows_and_costs_no_list() {
    for status in [401, 403, 404, 429, 503] {
        let mut rig = Rig::live().await;
        rig.server.0.lock().refusal = Some(("", status));
        rig.cut();
        sleep(2 * SECOND).await;
        rig.server.0.lock().refusal = None;
        sleep(2 * SECOND).await;
        assert_eq!((rig.changes(), rig.lists()), (vec![(Retrying, 3), (Live, 3)], 0), "{status}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_refusal_that_lasts_blocks_after_ten_seconds_and_is_then_tried_once_a_minute() {
    let rig = Rig::live().await;
    rig.server.0.lock().refusal = Some(("", 403));
    rig.cut();
    sleep(9 * SECOND).await;
    assert_eq!(rig.now(), (Retrying, "abc".into()));
    sleep(3 * SECOND).await;
    assert_eq!(rig.now(), (Blocked, String::new()));
    sleep(120 * SECOND).await;
    rig.server.requests();
    sleep(600 * SECOND).await;
    assert!((10..=15).contains(&rig.lists()));
    rig.server.0.lock().refusal = None;
    sleep(60 * SECOND).await;
    assert_eq!(rig.now(), (Live, "abc".into()));
}

#[tokio::test(start_paused = true)]
async fn without_the_permission_to_watch_it_polls_until_it_has_that() {
    let mut rig = Rig::start(&["a"], |server| server.refusal = Some(("watch", 403))).await;
    assert_eq!(rig.watcher.info().status.poll_interval, Some(10_000));
    rig.server.write("b", Some("uid"));
    sleep(10 * SECOND).await;
    assert_eq!(rig.now(), (Live, "ab".into()));
    rig.server.requests();
    sleep(600 * SECOND).await;
    let requests = rig.server.requests();
    assert_eq!((requests.iter().filter(|request| *request == "list 200").count(), requests.len()), (60, 65));
    assert_eq!(rig.states(), [Live]);
    rig.server.0.lock().refusal = None;
    sleep(320 * SECOND).await;
    assert_eq!((rig.watcher.info().status.poll_interval, rig.server.open_watches()), (None, 1));
}

#[tokio::test(start_paused = true)]
async fn a_poll_that_is_overdue_is_not_live() {
    let rig = Rig::start(&["a"], |server| server.refusal = Some(("watch", 403))).await;
    rig.server.0.lock().delay = 30 * SECOND;
    sleep(13 * SECOND).await;
    assert_eq!(rig.now().0, Live);
    sleep(2 * SECOND).await;
    assert_eq!(rig.now(), (Starting, "a".into()));
}

#[tokio::test(start_paused = true)]
async fn a_server_that_ends_every_watch_at_once_is_asked_less_and_less() {
    let rig = Rig::start(&["a"], |server| server.watch_length = Duration::ZERO).await;
    sleep(120 * SECOND).await;
    rig.server.requests();
    sleep(300 * SECOND).await;
    assert!((50..=75).contains(&rig.server.requests().len()));
}

#[tokio::test(start_paused = true)]
async fn after_a_panic_it_says_so_and_pauses_before_it_tries_again() {
    let registry = crate::registry::tests::registry();
    let watcher = Arc::new(Watcher::new(1, WatchRequest::new("a", "pods"), registry.event_log.clone()));
    let (scope, cluster) = (Scope::new(CancellationToken::new()), registry.cluster("a").unwrap());
    tokio::spawn(watcher.clone().run(Run {
        cluster,
        after: Some(Disruption::Panic),
        context_handle: ContextHandle::detached(scope),
    }));
    // The context is unusable, which only an attempt finds out.
    for (wait, code) in [(4, ErrorCode::Internal), (2, ErrorCode::InvalidConfig)] {
        sleep(wait * SECOND).await;
        assert_eq!(watcher.info().status.error.unwrap().code, code);
    }
}

#[tokio::test(start_paused = true)]
async fn pages_are_sized_by_the_servers_work() {
    let names: Vec<_> = (0..1300).map(|number| format!("pod-{number}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    for (microseconds, limits) in [(10, &[200, 10_000][..]), (625, &[200, 800, 800]), (5000, &[200, 500, 500, 500])] {
        let rig = Rig::start(&names, |server| server.work_per_object = Duration::from_micros(microseconds)).await;
        let expected: Vec<_> =
            limits.iter().map(|limit| format!("list {limit}")).chain(["watch 1300".into()]).collect();
        assert_eq!(rig.server.requests(), expected);
    }
    let rig = Rig::start(&names, |server| server.refusal = Some(("list 10000", 504))).await;
    assert_eq!(rig.server.requests(), ["list 200", "list 10000", "list 200", "list 2500", "watch 1300"]);
}
