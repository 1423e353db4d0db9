//! A watcher goes on from its version, and only on the cluster that the version belongs to.

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

const PODS: &str = "/api/v1/namespaces/shop/pods";

/// The pods `a`, `b` and `c`, made in that order, and a live watcher of each shape through a relay.
struct Scene {
    app: App,
    ids: [String; 2],
    cluster: Cluster,
    relay: Relay,
    home: Home,
}

impl Scene {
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
    let mut scene = Scene::start();
    let changes: [fn(&mut Scene); 4] = [
        |_| {},
        |scene| drop(scene.cluster.api.create(bare_pod("shop", "d"))),
        |scene| scene.delete("d"),
        |scene| {
            scene.delete("c");
            scene.cluster.api.create(bare_pod("shop", "c"));
            scene.busy(3);
        },
    ];
    for change in changes {
        scene.while_cut(change);
        scene.settles();
        assert_eq!(pages(&scene.cluster, "pods"), 2);
    }
    wait_equal(|| (scene.cluster.watches("pods"), scene.relay.open()), (2, 1));
}

#[test]
fn with_a_new_token_it_resumes_as_the_new_user() {
    let scene = Scene::start();
    scene.home.kubectl(&format!("config set-credentials a --token={READER_TOKEN}"));
    let users = || scene.cluster.audit().open_watches.values().map(|watch| watch.user.clone()).collect::<Vec<_>>();
    wait_equal(users, ["reader", "reader"]);
    scene.delete("a");
    scene.settles();
    assert_eq!(pages(&scene.cluster, "pods"), 2);

    scene.home.kubectl(&format!("config set-credentials a --token={DEVELOPER_TOKEN}"));
    for id in &scene.ids {
        assert_eq!((scene.app.blocked(id).code, scene.app.keys(id).len()), (ErrorCode::Forbidden, 0));
    }
}

#[test]
fn after_a_sleep_it_is_stale_and_then_resumes_on_a_new_connection() {
    if in_child().is_none() {
        passes(&mut child(&Home::default(), ""));
        return;
    }
    let scene = Scene::start();
    scene.relay.abandon();
    scene.delete("a");
    scene.app.drain();
    put_to_sleep(std::process::id());
    scene.settles();
    let first = scene.app.changes().remove(0);
    assert_eq!(
        (first.status.state, first.status.stale_since.is_some(), first.objects),
        (WatcherState::Starting, true, 3)
    );
    // No ping had to fail for that.
    assert_eq!(scene.ids.each_ref().map(|id| scene.app.info(id).last_error), [None, None]);
    assert_eq!((pages(&scene.cluster, "pods"), scene.relay.greetings().len()), (2, 2));
}

#[test]
fn a_cluster_made_anew_shows_none_of_the_old_objects() {
    let mut scene = Scene::start();
    for writes in [100, 0] {
        scene.while_cut(|scene| {
            scene.cluster.recreate();
            for name in ["a", "b", "c"] {
                scene.cluster.api.create(bare_pod("shop", name));
            }
            scene.busy(writes);
        });
        scene.is_current_as_soon_as_it_is_live();
    }
}

#[test]
fn a_restored_cluster_shows_what_it_has_even_when_its_version_has_caught_up() {
    let mut scene = Scene::start();
    scene.cluster.back_up();
    let lost_changes: [fn(&Scene); 2] =
        [|scene| drop(scene.cluster.api.create(bare_pod("shop", "d"))), |scene| scene.delete("a")];
    for (lost_change, writes) in lost_changes.into_iter().flat_map(|change| [(change, 0), (change, 100)]) {
        scene.busy(30);
        lost_change(&scene);
        scene.settles();
        scene.while_cut(|scene| {
            scene.cluster.restore();
            scene.busy(writes);
        });
        scene.is_current_as_soon_as_it_is_live();
    }
    assert!(scene.app.story().contains("made anew or restored"));
}

#[test]
fn behind_nginx_a_quiet_watch_stays_live_and_lists_once() {
    let cluster = Cluster::audited();
    cluster.api.create(bare_pod("shop", "web"));
    // With its default timeout of a minute, and with one that is shorter than our watches.
    let fronts = ["", "proxy_read_timeout 4s;"].map(|settings| Front::start(&cluster, "http2", settings));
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
