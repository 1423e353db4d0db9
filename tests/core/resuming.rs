//! A watcher goes on from its version, and only on the cluster that the version belongs to.

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

const PODS: &str = "/api/v1/namespaces/shop/pods";

/// The pods `a`, `b` and `c`, made in that order, and a live watcher of each shape through a relay.
struct Setup {
    app: App,
    ids: [String; 2],
    cluster: Cluster,
    relay: Relay,
    home: Home,
}

impl Setup {
    fn start() -> Self {
        let cluster = Cluster::with_flags(Cluster::AUDIT_FLAGS);
        for name in ["a", "b", "c"] {
            cluster.api.create(bare_pod("shop", name));
        }
        let relay = Relay::start(Protocol::Plain, cluster.port);
        let (home, app) = App::on(&[through("a", &cluster, &relay)]);
        let start = |shape| app.start_watcher(WatchRequest::new("a", "pods").shape(shape)).unwrap().id;
        let ids = [Shape::Objects, Shape::Table].map(start);
        app.all_reach(&ids, WatcherState::Live);
        Self { app, ids, cluster, relay, home }
    }

    fn delete(&self, name: &str) {
        self.cluster.api.delete(&format!("{PODS}/{name}"));
    }

    /// Moves the server's version on, without touching a pod.
    fn busy(&self, writes: usize) {
        for write in 0..writes {
            self.cluster
                .api
                .patch("/api/v1/namespaces/shop", json!({ "metadata": { "labels": { "write": write.to_string() } } }));
        }
    }

    fn while_cut(&mut self, change: impl FnOnce(&mut Self)) {
        self.relay.set_blocked(true);
        self.app.all_reach(&self.ids, WatcherState::Retrying);
        change(self);
        self.relay.set_blocked(false);
    }

    /// By name and uid.
    fn is_current(&self, id: &str) -> bool {
        let pods = self.cluster.api.get(PODS);
        let on_server =
            pods["items"].as_array().unwrap().iter().map(|pod| {
                json!([format!("shop/{}", pod["metadata"]["name"].as_str().unwrap()), pod["metadata"]["uid"]])
            });
        self.app.list_cached(id).unwrap().iter().map(|item| json!([item.key, item.uid])).eq(on_server)
    }

    #[track_caller]
    fn settles(&self) {
        self.app.all_reach(&self.ids, WatcherState::Live);
        wait_until("the caches to equal the server", || self.ids.iter().all(|id| self.is_current(id)));
    }

    #[track_caller]
    fn is_current_as_soon_as_it_is_live(&self) {
        for id in &self.ids {
            self.app.reaches(id, WatcherState::Live);
            assert!(self.is_current(id), "{:?}", self.app.keys(id));
        }
    }
}

#[test]
fn after_a_cut_it_lists_nothing_again_whatever_has_changed_meanwhile() {
    let mut setup = Setup::start();
    let changes: [fn(&mut Setup); 4] = [
        |_| {},
        |setup| drop(setup.cluster.api.create(bare_pod("shop", "d"))),
        |setup| setup.delete("d"),
        |setup| {
            setup.delete("c");
            setup.cluster.api.create(bare_pod("shop", "c"));
            setup.busy(3);
        },
    ];
    for change in changes {
        setup.while_cut(change);
        setup.settles();
        assert_eq!(pages(&setup.cluster, "pods"), 2);
    }
    wait_equal(|| (setup.cluster.watches("pods"), setup.relay.open()), (2, 1));
}

#[test]
fn with_a_new_token_it_resumes_as_the_new_user() {
    let setup = Setup::start();
    setup.home.kubectl(&format!("config set-credentials a --token={READER_TOKEN}"));
    let users = || setup.cluster.audit().open_watches.values().map(|watch| watch.user.clone()).collect::<Vec<_>>();
    wait_equal(users, ["reader", "reader"]);
    setup.delete("a");
    setup.settles();
    assert_eq!(pages(&setup.cluster, "pods"), 2);

    setup.home.kubectl(&format!("config set-credentials a --token={DEVELOPER_TOKEN}"));
    for id in &setup.ids {
        assert_eq!((setup.app.blocked(id).code, setup.app.keys(id).len()), (ErrorCode::Forbidden, 0));
    }
}

#[test]
fn after_a_sleep_it_is_stale_and_then_resumes_on_a_new_connection() {
    if in_child().is_none() {
        passes(&mut child(&Home::default(), ""));
        return;
    }
    let setup = Setup::start();
    // Unlike a real sleep, a stopped process's timers run on. A ping that was in flight would time out at the wake.
    setup.app.run(setup.app.list_namespaces(&setup.app.names()[0])).unwrap();
    setup.relay.drop_server_side();
    setup.delete("a");
    setup.app.drain();
    put_to_sleep(std::process::id());
    setup.settles();
    let first = setup.app.changes().remove(0);
    assert_eq!(
        (first.status.state, first.status.stale_since.is_some(), first.objects),
        (WatcherState::Starting, true, 3)
    );
    // No ping had to fail for that.
    assert_eq!(setup.ids.each_ref().map(|id| setup.app.info(id).last_error), [None, None]);
    assert_eq!((pages(&setup.cluster, "pods"), setup.relay.proxy_handshakes().len()), (2, 2));
}

#[test]
fn a_cluster_made_anew_shows_none_of_the_old_objects() {
    let mut setup = Setup::start();
    for writes in [100, 0] {
        setup.while_cut(|setup| {
            setup.cluster.recreate();
            for name in ["a", "b", "c"] {
                setup.cluster.api.create(bare_pod("shop", name));
            }
            setup.busy(writes);
        });
        setup.is_current_as_soon_as_it_is_live();
    }
}

#[test]
fn a_restored_cluster_shows_what_it_has_even_when_its_version_has_caught_up() {
    let mut setup = Setup::start();
    setup.cluster.back_up();
    let lost_changes: [fn(&Setup); 2] =
        [|setup| drop(setup.cluster.api.create(bare_pod("shop", "d"))), |setup| setup.delete("a")];
    for (lost_change, writes) in lost_changes.into_iter().flat_map(|change| [(change, 0), (change, 100)]) {
        setup.busy(30);
        lost_change(&setup);
        setup.settles();
        setup.while_cut(|setup| {
            setup.cluster.restore();
            setup.busy(writes);
        });
        setup.is_current_as_soon_as_it_is_live();
    }
    assert!(setup.app.history_text().contains("recreated or restored"));
}

#[test]
fn behind_nginx_a_quiet_watch_stays_live_and_lists_once() {
    let cluster = Cluster::audited();
    cluster.api.create(bare_pod("shop", "web"));
    // With its default timeout of a minute, and with one that is shorter than our watches.
    let fronts = ["", "proxy_read_timeout 4s;"].map(|settings| Nginx::start(&cluster, "http2", settings));
    let (_home, app) = App::on(&[
        ("usual", cluster.entry_at(&fronts[0].url()), token(READER_TOKEN)),
        ("hasty", cluster.entry_at(&fronts[1].url()), token(ADMIN_TOKEN)),
    ]);
    let ids = ["usual", "hasty"].map(|context| app.live(context, "pods"));
    let watch = || cluster.audit().open_watches.values().find(|watch| watch.user == "reader").map(|watch| watch.at);
    let first = wait_for("the watch", watch);
    app.drain();
    wait_until("its renewal", || watch().is_some_and(|at| at != first));
    cluster.api.create(bare_pod("shop", "new"));
    for id in &ids {
        wait_equal(|| app.keys(id).len(), 2);
    }
    assert!(cluster.finished("WATCH", "pods") > 5);
    assert_eq!((app.changes(), pages(&cluster, "pods")), (vec![], 2));
}
