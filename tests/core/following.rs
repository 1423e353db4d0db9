use std::{
    fs::{self, File},
    io::Write,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    thread,
};

use kubetend_core::*;
use kubetend_testkit::*;

use crate::app::*;

fn config(extra: &str) -> String {
    Home::config_text(&[offline("kept"), offline(extra)])
}

/// The one change that must follow: `old` goes, `new` comes, and `kept` is never touched.
#[track_caller]
fn swapped(app: &App, old: &str, new: &str) {
    let change = app.next_change();
    assert_eq!(json!([change.removed, change.added, change.changed]), json!([[old], [new], []]));
}

#[test]
fn rotated_files_count_as_changes() {
    let cluster = Cluster::start();
    let home = Home::default();
    let write_pair =
        |pair: Pair| (home.write("keys/client.crt", pair.certificate), home.write("keys/client.key", pair.key));
    write_pair(cluster.authority.client("first"));
    home.write("keys/ca.crt", &cluster.authority.pem);
    home.write("keys/token", "expired\n");
    home.write_config(&[
        ("ca", json!({ "server": cluster.api.url, "certificate-authority": "keys/ca.crt" }), token(ADMIN_TOKEN)),
        ("pair", cluster.entry(), json!({ "client-certificate": "keys/client.crt", "client-key": "keys/client.key" })),
        ("token", cluster.entry(), json!({ "tokenFile": "keys/token" })),
    ]);
    let app = App::open(&home);
    let by_ca = app.live("ca", "pods");
    let by_pair = app.live("pair", "pods");
    let by_token = app.start("token", "pods");
    assert_eq!(app.blocked(&by_token).code, ErrorCode::Unauthorized);
    home.write("keys/token", format!("{SECOND_TOKEN}\n"));
    assert_eq!(app.next_change().changed, ["token"]);
    app.reaches(&by_token, WatcherState::Live);

    home.write("keys/ca.crt", Authority::default().pem);
    assert_eq!(app.next_change().changed, ["ca"]);
    assert!(app.reaches(&by_ca, WatcherState::Retrying).status.error.unwrap().message.contains("certificate"));

    let next = cluster.authority.client("second");
    home.write("keys/client.crt", &next.certificate);
    assert!(app.blocked(&by_pair).message.contains("does not match"));
    write_pair(next);
    app.reaches(&by_pair, WatcherState::Live);
    wait_equal(|| cluster.watches("pods"), 2);
}

#[test]
fn five_hundred_kubectl_edits_of_other_contexts_disturb_nothing() {
    // This can take long enough for the server to renew its own watches, which its metrics count and its audit does not.
    let cluster = Cluster::audited();
    let (home, app) = App::on(&[cluster.context("watched"), offline("other")]);
    let id = app.live("watched", "pods");
    let watch_ids = || Vec::from_iter(cluster.audit().open_watches.keys().cloned());
    let first_watch = wait_for("the watch", || watch_ids().pop());
    for round in 0..500 {
        home.kubectl(&match round % 3 {
            0 => format!("config set-credentials other --token=token-{round}"),
            1 => format!("config set-context other --namespace=space-{round}"),
            _ => format!("config use-context {}", ["watched", "other"][round % 2]),
        });
    }
    wait_until("the last edit", || app.list_contexts().contexts[0].namespace == "space-499");
    for event in app.drain() {
        if let Event::ContextsChanged(change) = event {
            assert_eq!(json!([change.added, change.removed, change.changed]), json!([[], [], ["other"]]));
        }
    }
    assert_eq!((app.info(&id).status.state, watch_ids()), (WatcherState::Live, vec![first_watch]));
}

mod quick {
    use super::*;

    #[test]
    fn every_way_of_saving_a_file_is_seen() {
        let home = Home::default();
        home.write("config", config("a"));
        let app = App::open(&home);
        home.write("config", config("in-place"));
        swapped(&app, "a", "in-place");
        fs::rename(home.write("draft", config("renamed")), home.config()).unwrap();
        swapped(&app, "in-place", "renamed");
        fs::rename(home.config(), home.path("config~")).unwrap();
        home.write("config", config("editor"));
        swapped(&app, "renamed", "editor");
        home.write("config.lock", "");
        home.write("config", config("stale-lock"));
        swapped(&app, "editor", "stale-lock");
    }

    #[test]
    fn a_slow_writer_is_waited_for() {
        let home = Home::default();
        home.write("config", "contexts:\n- name: a\n- name: b\n");
        let app = App::open(&home);
        let mut file = File::create(home.config()).unwrap();
        file.write_all(b"contexts:\n- name: a\n").unwrap();
        // The pause is the scenario: what is there so far is a valid file without b.
        thread::sleep(std::time::Duration::from_millis(300));
        file.write_all(b"- name: b\n- name: c\n").unwrap();
        drop(file);
        let change = app.next_change();
        assert_eq!(json!([change.removed, change.added]), json!([[], ["c"]]));
    }

    #[test]
    fn symlinks_are_followed_as_they_change() {
        let home = Home::default();
        symlink(home.write("one/target", config("a")), home.config()).unwrap();
        let app = App::open(&home);
        home.write("one/target", config("written"));
        swapped(&app, "a", "written");
        home.write("two/target", config("retargeted"));
        symlink("two/target", home.path("link")).unwrap();
        fs::rename(home.path("link"), home.config()).unwrap();
        swapped(&app, "written", "retargeted");
        home.write("two/target", config("written-again"));
        swapped(&app, "retargeted", "written-again");
        fs::rename(home.write("plain", config("plain")), home.config()).unwrap();
        swapped(&app, "written-again", "plain");
    }

    #[test]
    fn the_folder_may_come_go_and_come_again() {
        let home = Home::default();
        let app = App::with(options(&home).kubeconfigs([home.path("user/.kube/config")]));
        assert!(!app.list_contexts().sources[0].exists);
        for name in ["made", "remade"] {
            home.write("user/.kube/config", config(name));
            assert_eq!(app.next_change().added, ["kept", name]);
            home.write("user/.kube/config", config("edited"));
            swapped(&app, name, "edited");
            fs::remove_dir_all(home.path("user")).unwrap();
            assert_eq!(app.next_change().removed, ["edited", "kept"]);
        }
    }

    #[test]
    fn a_broken_file_keeps_its_content_and_an_empty_one_only_for_a_while() {
        let home = Home::default();
        home.write("config", config("a"));
        let app = App::open(&home);
        home.write("config", "contexts: [\n");
        let problem = wait_for("the problem", || app.list_contexts().problems.pop());
        assert!(problem.message.starts_with("line 2") && problem.message.contains("last good content"), "{problem:?}");
        assert_eq!(app.names(), ["a", "kept"]);
        home.write("config", "");
        home.write("config", config("mended"));
        swapped(&app, "a", "mended");
        assert_eq!(app.list_contexts().problems, []);
        let emptied = std::time::Instant::now();
        home.write("config", "");
        assert_eq!(app.next_change().removed, ["kept", "mended"]);
        assert!(emptied.elapsed().as_secs() >= 2);
    }

    #[test]
    fn a_change_that_sends_no_event_is_found() {
        let home = Home::default();
        // A write through a hard link in another folder tells the watched folder nothing.
        fs::hard_link(home.write("unwatched/config", config("a")), home.config()).unwrap();
        let app = App::open(&home);
        for (old, new) in [("a", "b"), ("b", "c")] {
            home.write("unwatched/config", config(new));
            swapped(&app, old, new);
        }
    }

    #[test]
    fn a_folder_that_is_never_quiet_does_not_starve_the_reload() {
        let home = Home::default();
        home.write("config", config("a"));
        let app = App::open(&home);
        let done = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| {
                let file = File::open(home.config()).unwrap();
                for round in (0..5_000_000).take_while(|_| !done.load(SeqCst)) {
                    home.write(&format!("cache-{}", round % 50), "x");
                    file.set_modified(std::time::SystemTime::now()).unwrap();
                }
            });
            home.write("config", config("b"));
            swapped(&app, "a", "b");
            assert!(!done.swap(true, SeqCst));
        });
    }

    #[test]
    fn an_overflow_of_the_event_queue_loses_no_change() {
        if let Some(options) = in_child() {
            let app = App::with(options);
            println!("following");
            return swapped(&app, "a", "b");
        }
        let home = Home::default();
        home.write("config", config("a"));
        let mut process = Process::spawn(child(&home, "").stdout(File::create(home.path("out")).unwrap()));
        wait_until("the child", || home.read("out").contains("following"));
        // While it is stopped, nothing drains the kernel's queue.
        signal(process.0.id(), "STOP");
        let capacity: usize =
            fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
        for round in 0..capacity {
            home.write(&format!("noise-{}", round % 2), "");
        }
        home.write("config", config("b"));
        signal(process.0.id(), "CONT");
        assert!(process.0.wait().unwrap().success(), "{}", home.read("out"));
    }
}
