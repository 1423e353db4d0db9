//! The timing of a watcher, on a paused clock, against a fake server.

mod fake_server;

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use kubetend_client::Scope;
use kubetend_common::{
    Error, ErrorCode, ErrorDetail, WatchRequest,
    WatcherState::{self, *},
};
use tokio::{
    sync::{broadcast, watch},
    time::sleep,
};
use tokio_util::sync::CancellationToken;

use self::fake_server::{FakeServer, Refusal, ServerState, Write};
use super::{
    Watcher,
    follow::{RENEWAL_GRACE, ResourceFollower},
    retry::run_with_retries,
    writer::Writer,
};
use crate::{
    model::Event,
    registry::{ContextHandle, Disruption, EventLog, Job, Run},
};

const SECOND: Duration = Duration::from_secs(1);

struct Fixture {
    server: FakeServer,
    watcher: Arc<Watcher>,
    events: broadcast::Receiver<Event>,
}

impl Fixture {
    /// Starts a watcher on a server that holds these objects, and lets it run for a second.
    async fn start(names: &[&str], prepare: impl FnOnce(&mut ServerState)) -> Self {
        kubetend_common::clock::follow_tokio();
        let server = FakeServer::default();
        names.iter().for_each(|name| server.write(name, Some(&format!("uid-{name}"))));
        server.state().watch_timeout = 1800 * SECOND;
        prepare(&mut server.state());
        let event_log = Arc::new(EventLog::default());
        let events = event_log.listen();
        let watcher = Arc::new(Watcher::new(1, WatchRequest::new("a", "pods"), event_log));
        let writer = Writer::new(watcher.clone(), Scope::new(CancellationToken::new()), Default::default());
        let api = server.clone();
        tokio::spawn(async move {
            let follower = ResourceFollower::new(&writer, || Ok(api.clone()));
            let (_sender, login_retried) = watch::channel(());
            run_with_retries(follower, &writer, login_retried, Weak::new()).await;
        });
        sleep(SECOND).await;
        Self { server, watcher, events }
    }

    /// Starts a watcher, and lets it be live on `a`, `b` and `c` for a minute.
    async fn live() -> Self {
        let mut fixture = Self::start(&["a", "b", "c"], |_| {}).await;
        sleep(60 * SECOND).await;
        assert_eq!(fixture.server.take_requests(), ["list 200", "watch 3"]);
        assert_eq!(fixture.take_states(), [Live]);
        fixture
    }

    fn disconnect(&self) {
        self.server.end_watches(Some(Error::new(ErrorCode::Unreachable, "cut")));
    }

    fn state(&self) -> WatcherState {
        self.watcher.info().status.state
    }

    /// The watcher's state, and the keys in its cache joined into one string.
    fn state_and_keys(&self) -> (WatcherState, String) {
        (self.state(), self.keys())
    }

    fn keys(&self) -> String {
        self.watcher.items().into_iter().map(|item| item.key).collect()
    }

    /// Returns each state since the last call, with the number of objects that the watcher had on entering it.
    fn take_changes(&mut self) -> Vec<(WatcherState, usize)> {
        let mut changes = Vec::new();
        while let Ok(Event::WatcherChanged(info)) = self.events.try_recv() {
            changes.push((info.status.state, info.objects));
        }
        changes.dedup();
        changes
    }

    fn take_states(&mut self) -> Vec<WatcherState> {
        let mut states: Vec<_> = self.take_changes().into_iter().map(|(state, _)| state).collect();
        states.dedup();
        states
    }

    /// Counts the list requests since the requests were last taken.
    fn take_list_count(&self) -> usize {
        self.server.take_requests().iter().filter(|request| request.starts_with("list")).count()
    }
}

#[tokio::test(start_paused = true)]
async fn after_a_disconnect_the_watch_resumes_and_is_live_only_once_it_has_caught_up() {
    let mut fixture = Fixture::live().await;
    fixture.disconnect();
    sleep(SECOND / 5).await;
    assert_eq!(fixture.server.take_requests(), ["metadata", "metadata", "watch 3"]);
    assert_eq!(fixture.take_changes(), [(Retrying, 3), (Live, 3)]);

    sleep(60 * SECOND).await;
    fixture.disconnect();
    ["c", "a"].iter().for_each(|name| fixture.server.write(name, None));
    sleep(SECOND / 5).await;
    assert_eq!(fixture.server.take_requests(), ["metadata", "metadata", "metadata", "metadata", "watch 3"]);
    assert_eq!(fixture.take_changes(), [(Retrying, 3), (Live, 1)]);
    assert_eq!(fixture.state_and_keys(), (Live, "b".into()));
}

#[tokio::test(start_paused = true)]
async fn after_a_restore_the_old_rows_are_dropped_before_the_new_list_arrives() {
    let same = |name: &str| Write::new(name, Some(&format!("uid-{name}")));
    let other = |name: &str| Write::new(name, Some("other"));
    for (case, writes, keys) in [
        ("restored", vec![same("a"), same("b")], "ab"),
        (
            "restored, and written to since",
            vec![same("a"), same("b"), same("a"), same("b"), same("a"), same("b")],
            "ab",
        ),
        ("restored to before a deletion", vec![same("a"), same("b"), same("c"), same("a"), same("a")], "abc"),
        ("recreated with the same names", vec![other("x"), other("b"), other("c"), Write::new("x", None)], "bc"),
    ] {
        let mut fixture = Fixture::live().await;
        fixture.server.write("a", None);
        sleep(SECOND).await;
        fixture.disconnect();
        fixture.server.state().writes = writes;
        sleep(SECOND).await;
        assert_eq!(fixture.take_changes(), [(Retrying, 2), (Starting, 0), (Live, keys.len())], "{case}");
        assert_eq!(fixture.keys(), keys, "{case}");
    }
}

#[tokio::test(start_paused = true)]
async fn relists_when_the_resource_version_has_been_compacted() {
    let fixture = Fixture::live().await;
    fixture.disconnect();
    fixture.server.write("c", None);
    fixture.server.state().compacted = 4;
    sleep(SECOND).await;
    assert_eq!(fixture.take_list_count(), 1);
    assert_eq!(fixture.state_and_keys(), (Live, "ab".into()));
}

#[tokio::test(start_paused = true)]
async fn relists_when_the_history_check_is_unsupported_or_the_resumed_watch_fails() {
    for (prefix, status) in [("metadata", 400), ("metadata", 500), ("watch 3", 500)] {
        let refusal = Refusal { prefix, status };
        let fixture = Fixture::live().await;
        fixture.disconnect();
        fixture.server.write("a", Some("uid-a"));
        fixture.server.state().refusal = Some(refusal);
        sleep(SECOND).await;
        assert_eq!(fixture.take_list_count(), 1, "{refusal:?}");
        assert_eq!(fixture.state_and_keys(), (Live, "abc".into()), "{refusal:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_times_out_or_is_reset_by_a_proxy_is_renewed_without_a_change_of_state() {
    let mut fixture = Fixture::live().await;
    sleep(1800 * SECOND).await;
    assert_eq!(fixture.server.take_requests(), ["watch 3"]);
    for _ in 0..10 {
        fixture
            .server
            .end_watches(Some(Error::new(ErrorCode::Unreachable, "reset").with_detail(ErrorDetail::StreamReset)));
        sleep(60 * SECOND).await;
    }
    assert_eq!(fixture.take_list_count(), 0);
    assert_eq!(fixture.take_states(), []);
    assert_eq!(fixture.server.open_watches(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_renewal_that_takes_long_is_not_live() {
    let fixture = Fixture::live().await;
    fixture.server.state().delay = 10 * SECOND;
    fixture.server.end_watches(None);
    sleep(RENEWAL_GRACE + SECOND / 100).await;
    let status = fixture.watcher.info().status;
    assert_eq!(status.state, Starting);
    assert!(status.stale_since.is_some());
    assert_eq!(fixture.server.open_watches(), 0);
    sleep(20 * SECOND).await;
    assert_eq!(fixture.state(), Live);
    assert_eq!(fixture.server.open_watches(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_brief_refusal_keeps_the_rows_and_needs_no_relist() {
    for status in [401, 403, 404, 429, 503] {
        let mut fixture = Fixture::live().await;
        fixture.server.state().refusal = Some(Refusal { prefix: "", status });
        fixture.disconnect();
        sleep(2 * SECOND).await;
        fixture.server.state().refusal = None;
        sleep(2 * SECOND).await;
        assert_eq!(fixture.take_changes(), [(Retrying, 3), (Live, 3)], "{status}");
        assert_eq!(fixture.take_list_count(), 0, "{status}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_refusal_that_lasts_blocks_after_ten_seconds_and_is_then_tried_once_a_minute() {
    let fixture = Fixture::live().await;
    fixture.server.state().refusal = Some(Refusal { prefix: "", status: 403 });
    fixture.disconnect();
    sleep(9 * SECOND).await;
    assert_eq!(fixture.state_and_keys(), (Retrying, "abc".into()));
    sleep(3 * SECOND).await;
    assert_eq!(fixture.state_and_keys(), (Blocked, String::new()));
    sleep(120 * SECOND).await;
    fixture.server.take_requests();
    sleep(600 * SECOND).await;
    assert!((10..=15).contains(&fixture.take_list_count()));
    fixture.server.state().refusal = None;
    sleep(60 * SECOND).await;
    assert_eq!(fixture.state_and_keys(), (Live, "abc".into()));
}

#[tokio::test(start_paused = true)]
async fn polls_until_it_has_the_permission_to_watch() {
    let mut fixture =
        Fixture::start(&["a"], |server| server.refusal = Some(Refusal { prefix: "watch", status: 403 })).await;
    assert_eq!(fixture.watcher.info().status.poll_interval, Some(10_000));
    fixture.server.write("b", Some("uid"));
    sleep(10 * SECOND).await;
    assert_eq!(fixture.state_and_keys(), (Live, "ab".into()));
    fixture.server.take_requests();
    sleep(600 * SECOND).await;
    let requests = fixture.server.take_requests();
    assert_eq!(requests.iter().filter(|request| *request == "list 200").count(), 60);
    assert_eq!(requests.len(), 65);
    assert_eq!(fixture.take_states(), [Live]);
    fixture.server.state().refusal = None;
    sleep(320 * SECOND).await;
    assert_eq!(fixture.watcher.info().status.poll_interval, None);
    assert_eq!(fixture.server.open_watches(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_poll_that_is_overdue_is_not_live() {
    let fixture =
        Fixture::start(&["a"], |server| server.refusal = Some(Refusal { prefix: "watch", status: 403 })).await;
    fixture.server.state().delay = 30 * SECOND;
    sleep(13 * SECOND).await;
    assert_eq!(fixture.state(), Live);
    sleep(2 * SECOND).await;
    assert_eq!(fixture.state_and_keys(), (Starting, "a".into()));
}

#[tokio::test(start_paused = true)]
async fn a_server_that_ends_every_watch_at_once_is_asked_less_and_less() {
    let fixture = Fixture::start(&["a"], |server| server.watch_timeout = Duration::ZERO).await;
    sleep(120 * SECOND).await;
    fixture.server.take_requests();
    sleep(300 * SECOND).await;
    assert!((50..=75).contains(&fixture.server.take_requests().len()));
}

#[tokio::test(start_paused = true)]
async fn a_panic_is_reported_and_the_next_attempt_waits() {
    let registry = crate::registry::tests::registry();
    let watcher = Arc::new(Watcher::new(1, WatchRequest::new("a", "pods"), registry.event_log.clone()));
    let scope = Scope::new(CancellationToken::new());
    let cluster = registry.cluster("a").unwrap();
    tokio::spawn(watcher.clone().run(Run {
        cluster,
        after: Some(Disruption::Panic),
        context_handle: ContextHandle::detached(scope),
    }));
    // The context is unusable, which the watcher finds out only when it makes an attempt.
    for (wait, code) in [(4, ErrorCode::Internal), (2, ErrorCode::InvalidConfig)] {
        sleep(wait * SECOND).await;
        assert_eq!(watcher.info().status.error.unwrap().code, code);
    }
}

#[tokio::test(start_paused = true)]
async fn page_limits_follow_the_time_that_the_server_takes() {
    let names: Vec<_> = (0..1300).map(|number| format!("pod-{number}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    for (microseconds, limits) in [(10, &[200, 10_000][..]), (625, &[200, 800, 800]), (5000, &[200, 500, 500, 500])] {
        let fixture =
            Fixture::start(&names, |server| server.work_per_object = Duration::from_micros(microseconds)).await;
        let expected: Vec<_> =
            limits.iter().map(|limit| format!("list {limit}")).chain(["watch 1300".into()]).collect();
        assert_eq!(fixture.server.take_requests(), expected);
    }
    let fixture =
        Fixture::start(&names, |server| server.refusal = Some(Refusal { prefix: "list 10000", status: 504 })).await;
    assert_eq!(fixture.server.take_requests(), ["list 200", "list 10000", "list 200", "list 2500", "watch 1300"]);
}
