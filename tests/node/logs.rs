use kubetend_core::*;
use kubetend_testkit::*;

use crate::{calls::*, *};

fn of(cluster: &NodeLease, target: &str) -> LogRequest {
    LogRequest::new([LogSource::target("admin", &cluster.space, target)])
}

fn states(frame: &LogFrame) -> Vec<(ContainerLogState, &str)> {
    frame.containers.iter().map(|container| (container.state, &*container.reason)).collect()
}

#[test]
fn a_rollouts_pods_join_and_the_old_ones_lines_stay_whole_and_in_order() {
    let cluster = NodeLease::open();
    cluster.deploy_web(&cluster.space, 2);
    let logs = cluster.app.logs(of(&cluster, "deployment/web"));
    cluster.app.frame(&logs, |frame| frame.containers.len() == 2 && frame.total > 0);
    cluster.roll(&cluster.space, 2);
    let frame = cluster
        .app
        .frame(&logs, |frame| frame.lines.iter().filter(|line| line.text == "the pod was deleted").count() == 2);
    assert!(frame.start == 0 && frame.lines.is_sorted_by_key(|line| line.at));
    for origin in 0..4 {
        let ticks: Vec<_> = frame.lines.iter().filter(|line| line.origin == origin && !line.is_note).collect();
        let expected = (1..=ticks.len()).map(|number| format!("tick {} {number}", ticks[0].pod));
        assert!(!ticks.is_empty() && ticks.iter().map(|line| line.text.clone()).eq(expected), "{ticks:?}");
    }
    wait_equal(|| cluster.api.open_streams(), 2);
    cluster.home.kubectl("config delete-context admin");
    wait_equal(|| cluster.api.open_streams(), 0);
}

#[test]
fn a_log_goes_on_from_pending_through_restarts_with_a_line_for_each() {
    let cluster = NodeLease::open();
    let script =
        "printf '10%%\\r50%%\\r100%%\\n'; until [ -e /tmp/exit ]; do sleep 0.1; done; sleep 3; echo down; exit 3";
    cluster.create_pod(
        &cluster.space,
        "p",
        json!({ "containers": [Node::container("main", script)], "schedulingGates": [{ "name": "hold" }] }),
    );
    let logs = cluster.app.logs(of(&cluster, "p"));
    cluster.app.frame(&logs, |frame| states(frame) == [(ContainerLogState::Waiting, "the pod has no node yet")]);
    cluster
        .api
        .patch(&format!("/api/v1/namespaces/{}/pods/p", cluster.space), json!({ "spec": { "schedulingGates": null } }));
    let restart = |number| format!("restart {number}, after Error with exit code 3");
    let expected = ["100%", "down", &restart(1), "100%", "down", &restart(2), "100%"];
    // A run ends only when the kubelet has reported it. A busy kubelet can miss a short run altogether.
    for seen in [1, 4] {
        cluster.app.frame(&logs, |frame| texts(frame) == expected[..seen]);
        cluster.ready(&cluster.space, "p", 1);
        cluster.exec("touch /tmp/exit");
    }
    cluster.app.frame(&logs, |frame| texts(frame) == expected);
}

#[test]
fn a_failing_init_container_has_its_log_and_one_that_never_ran_has_no_earlier_run() {
    let cluster = NodeLease::open();
    let spec = json!({ "initContainers": [Node::container("migrate", "echo no database; exit 1")], "containers": [Node::container("main", IDLE)] });
    cluster.create_pod(&cluster.space, "p", spec);
    let logs = cluster.app.logs(of(&cluster, "p"));
    let frame = cluster
        .app
        .frame(&logs, |frame| frame.total > 0 && states(frame)[1] == (ContainerLogState::Waiting, "PodInitializing"));
    assert_eq!((texts(&frame)[0], frame.sources[0].status.state), ("no database", WatcherState::Live));
    let mut previous = of(&cluster, "p");
    (previous.previous, previous.container) = (true, Some("main".into()));
    cluster.app.frame(&cluster.app.logs(previous), |frame| states(frame) == [(ContainerLogState::NoEarlierRun, "")]);
}

#[test]
fn a_saved_log_is_what_kubectl_prints() {
    let cluster = NodeLease::open();
    cluster.run(
        &cluster.space,
        "p",
        Node::container(
            "main",
            &format!("seq 12000; head -c 50000 /dev/zero | tr '\\0' x; echo; printf '\\033[31mend\\377\\n'; {IDLE}"),
        ),
    );
    let logs = cluster.app.logs(of(&cluster, "p"));
    let frame = cluster.app.frame(&logs, |frame| frame.total == 12_002);
    assert!(!frame.is_tail && frame.dropped == 0);
    let saved = cluster.app.run(logs.save(cluster.home.path(""), "p", false)).unwrap();
    assert!(
        std::fs::read(saved.path).unwrap()
            == cluster.home.kubectl_command().args(["logs", "p"]).output().unwrap().stdout
    );
}
