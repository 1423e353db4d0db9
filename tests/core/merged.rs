//! Merged logs on a real API server.

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::{app::*, calls::*};

fn log_of(number: usize) -> String {
    format!("shop/{}/app", pod_name("web", number))
}

fn with_pods(amount: usize) -> (Cluster, Kubelet) {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    for number in 0..amount {
        cluster.api.create(pod("shop", "web", number, Health::Running));
    }
    (cluster, kubelet)
}

fn web(contexts: &[&str]) -> LogRequest {
    LogRequest::new(contexts.iter().map(|context| LogSource::selector(*context, Some("shop"), "app=web")))
}

#[test]
fn two_clusters_are_one_log_in_order_of_time_and_one_can_leave() {
    let ((first, one), (second, two)) = (with_pods(2), with_pods(1));
    for (number, (kubelet, pod)) in [(&one, 1), (&two, 0), (&one, 0), (&two, 0), (&one, 1)].into_iter().enumerate() {
        kubelet.print(&log_of(pod), &number.to_string());
    }
    let (home, app) = App::on(&[first.context("a"), second.context("b")]);
    let logs = app.logs(web(&["a", "b"]));
    let frame = app.frame(&logs, |frame| frame.total == 5);
    assert_eq!(
        frame.lines.iter().map(|line| format!("{}{}", line.source, line.text)).collect::<Vec<_>>(),
        ["00", "11", "02", "13", "04"]
    );
    assert_eq!(
        (first.open_streams(), second.open_streams(), app.list_connections().len(), app.list_watchers().len()),
        (2, 1, 2, 0)
    );

    home.kubectl("config delete-context b");
    first.api.create(pod("shop", "web", 2, Health::Running));
    one.print(&log_of(2), "joined");
    let frame = app.frame(&logs, |frame| {
        frame.total == 6 && frame.sources[1].status.stop_reason == Some(StopReason::ContextRemoved)
    });
    assert_eq!(texts(&frame), ["0", "1", "2", "3", "4", "joined"]);
    wait_equal(|| (second.open_streams(), second.watches("pods")), (0, 0));
    drop(logs);
    wait_equal(|| (first.open_streams(), first.watches("pods"), app.list_connections().len()), (0, 0, 0));
}

#[test]
fn the_kubelets_word_on_a_removed_container_is_a_note() {
    let regrets = [
        "unable to retrieve container logs for containerd://4f55",
        "failed to try resolving symlinks in path \"/var/log/pods/web/0.log\": no such file or directory",
    ];
    let (cluster, kubelet) = with_pods(2);
    let (_home, app) = App::on(&[cluster.context("a")]);
    let logs = app.logs(web(&["a"]));
    for (pod, regret) in regrets.into_iter().enumerate() {
        kubelet.print(&log_of(pod), regret);
    }
    app.frame(&logs, |frame| frame.total == 2);
    for (pod, regret) in regrets.into_iter().enumerate() {
        kubelet.remove(&log_of(pod), regret);
        let has = |frame: &LogFrame, is_note| frame.lines.iter().any(|it| it.text == regret && it.is_note == is_note);
        assert!(has(&app.frame(&logs, |frame| has(frame, true)), false));
    }
}

#[test]
fn no_line_is_lost_or_repeated_through_an_end_a_cut_a_token_a_stop_and_a_rename() {
    let (cluster, kubelet) = with_pods(2);
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let (home, app) = App::on(&[through("a", &cluster, &relay)]);
    kubelet.print(&log_of(1), "last words");
    let logs = app.logs(web(&["a"]));
    let mut expected = vec!["last words", "the pod was deleted"];
    app.frame(&logs, |frame| frame.total == 1);
    cluster.api.delete(&format!("/api/v1/namespaces/shop/pods/{}", pod_name("web", 1)));
    for upset in ["none", "end", "cut", "token", "restart", "stop", "rename"] {
        match upset {
            "end" => {
                kubelet.end(&log_of(0));
                wait_equal(|| kubelet.streams(), 0);
                kubelet.reopen(&log_of(0));
            }
            "cut" => {
                relay.set_blocked(true);
                app.frame(&logs, |frame| frame.sources[0].status.stale_since.is_some());
                relay.set_blocked(false);
            }
            "token" => drop(home.kubectl(&format!("config set-credentials a --token={SECOND_TOKEN}"))),
            "restart" => assert_eq!(app.restart_context("a"), 1),
            "stop" => {
                assert_eq!(app.run(app.stop_all()), 1);
                wait_equal(|| cluster.open_streams(), 0);
                logs.resume(None);
            }
            "rename" => {
                home.kubectl("config rename-context a b");
                app.frame(&logs, |frame| frame.sources[0].status.renamed_to.is_some());
                logs.rename("a", "b");
            }
            _ => {}
        }
        kubelet.print(&log_of(0), upset);
        expected.push(upset);
        app.frame(&logs, |frame| texts(frame) == expected && frame.sources[0].status.state == WatcherState::Live);
    }
    let saved = app.run(logs.save(home.path(""), "../web", false)).unwrap();
    assert_eq!((saved.lines, saved.partial, saved.path.into()), (8, 1, home.path("___web.log")));
    assert!(home.read("___web.log").starts_with(&format!(
        "[{}/app] last words\n[{}/app] none\n",
        pod_name("web", 1),
        pod_name("web", 0)
    )));
}

#[test]
fn another_server_starts_it_again_empty() {
    let ((first, one), (second, two)) = (with_pods(1), with_pods(1));
    one.print(&log_of(0), "of the first");
    two.print(&log_of(0), "of the second");
    let (home, app) = App::on(&[first.context("a")]);
    let logs = app.logs(web(&["a"]));
    app.frame(&logs, |frame| frame.total == 1);
    home.write_config(&[second.context("a")]);
    app.frame(&logs, |frame| texts(frame) == ["of the second"]);
    wait_equal(|| first.open_streams(), 0);
}

#[test]
fn containers_past_the_limit_are_counted_and_join_when_there_is_room() {
    let (cluster, _kubelet) = with_pods(102);
    let (_home, app) = App::on(&[cluster.context("a")]);
    let logs = app.logs(web(&["a"]));
    let frame = app.frame(&logs, |frame| (frame.left_out, frame.containers.len(), frame.limit) == (2, 100, 100));
    wait_equal(|| cluster.open_streams(), 100);
    cluster.api.delete(&format!("/api/v1/namespaces/shop/pods/{}", frame.containers[0].pod));
    app.frame(&logs, |frame| frame.left_out == 1);
    wait_equal(|| cluster.open_streams(), 100);
}

#[test]
fn a_long_log_says_that_it_is_a_tail_and_is_saved_whole_and_uncut() {
    let (cluster, kubelet) = with_pods(1);
    for number in 0..50_010 {
        kubelet.print(&log_of(0), &number.to_string());
    }
    kubelet.print(&log_of(0), &"x".repeat(100_000));
    let (home, app) = App::on(&[("a", cluster.entry(), cluster.api.stream_user("shop", &["get"], "list"))]);
    let logs = app.logs(LogRequest::new([LogSource::target("a", "shop", pod_name("web", 0))]));
    app.frame(&logs, |frame| frame.is_tail && texts(frame).last().is_some_and(|line| line.ends_with("(line cut)")));
    for name in ["web.log", "web-2.log"] {
        assert_eq!(app.run(logs.save(home.path(""), "web", false)).unwrap().lines, 50_011);
        let text = home.read(name);
        assert!(text.starts_with("0\n1\n") && text.ends_with(&format!("50009\n{}\n", "x".repeat(100_000))));
    }
}

#[test]
fn a_bad_source_is_refused_or_says_why_it_has_no_lines() {
    let (cluster, _kubelet) = with_pods(1);
    let (_home, app) = App::on(&[cluster.context("a")]);
    for source in [
        LogSource::target("a", "shop", "node/x"),
        LogSource::selector("a", None, ""),
        LogSource::selector("a", None, "a b c"),
        LogSource::target("a", "..", "x"),
    ] {
        assert_eq!(
            app.open_logs(LogRequest::new([source]), LogQuery::default()).err().unwrap().code,
            ErrorCode::InvalidArgument
        );
    }
    let logs = app.logs(LogRequest::new([
        LogSource::selector("a", None, "a/b/c=d"),
        LogSource::target("a", "shop", "deploy/none"),
    ]));
    let codes = |frame: &LogFrame| {
        frame.sources.iter().map(|it| it.status.error.as_ref().map(|error| error.code)).collect::<Vec<_>>()
    };
    app.frame(&logs, |frame| codes(frame) == [Some(ErrorCode::InvalidArgument), Some(ErrorCode::NotFound)]);
}

#[test]
fn the_rest_of_a_cut_line_is_skipped_and_the_next_line_is_whole() {
    let (cluster, kubelet) = with_pods(1);
    kubelet.print(&log_of(0), &"x".repeat(100_000));
    kubelet.print(&log_of(0), "next");
    let (_home, app) = App::on(&[cluster.context("a")]);
    let logs = app.logs(web(&["a"]));
    let frame = app.frame(&logs, |frame| texts(frame).last() == Some(&"next"));
    let lines = texts(&frame);
    assert_eq!(lines.len(), 2);
    assert!(lines[0].len() < 17_000 && lines[0].ends_with("(line cut)"));
}
