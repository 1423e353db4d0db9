//! A shell on the node, and the node's disk.

use kubetend_core::*;
use kubetend_testkit::*;

use crate::{app::*, *};

fn create_debug_pod(app: &App, namespace: &str) -> String {
    let request = NodeShellRequest::new("admin", "node-1", namespace, Node::BUSYBOX);
    let NodeShellPreview { preview, pod, .. } = app.run(app.preview_node_shell(request)).unwrap();
    assert!(preview.objects[0].diff.contains("privileged: true") && !preview.undoable);
    app.commit(&preview).unwrap();
    pod
}

fn open_shell(app: &App, namespace: &str) -> Terminal {
    let terminal = app.open_node_shell("admin", namespace, &create_debug_pod(app, namespace), None).unwrap();
    // Only the node's own files have the container runtime's socket, and only its processes the kubelet.
    app.types(
        &terminal,
        "unset HISTFILE; test -S /run/containerd/containerd.sock && echo found $(pgrep -c kubelet)\r",
        "found 1",
    );
    terminal
}

/// The pods that nobody has asked the server to delete.
fn pod_count(cluster: &NodeLease) -> usize {
    let pods = cluster.api.get(&format!("/api/v1/namespaces/{}/pods", cluster.space));
    items(&pods["items"]).iter().filter(|pod| pod["metadata"]["deletionTimestamp"].is_null()).count()
}

#[test]
fn the_pod_goes_with_the_shell_with_the_context_and_after_a_crash() {
    if let Some(options) = in_child() {
        let app = App::with(options);
        let _terminal = open_shell(&app, &app.list_contexts().contexts[0].namespace);
        return signal(std::process::id(), "KILL");
    }
    let cluster = NodeLease::open();
    let (app, space) = (&cluster.app, &cluster.space);
    let terminal = open_shell(app, space);
    assert_eq!(app.connection(&terminal.id()).description, "on the node node-1");
    app.run(app.set_lock("admin", true)).unwrap();
    app.run(terminal.write("exit 4\r")).unwrap();
    assert_eq!(app.ending(&terminal).exit_code, Some(4));
    wait_equal(|| pod_count(&cluster), 0);
    let request = NodeShellRequest::new("admin", "node-1", space, Node::BUSYBOX);
    assert_eq!(app.run(app.preview_node_shell(request)).unwrap_err().code, ErrorCode::ContextLocked);
    app.run(app.set_lock("admin", false)).unwrap();

    child(&cluster.home, "").output().unwrap();
    assert_eq!(pod_count(&cluster), 1);
    let in_use = open_shell(app, space);
    let next_start = App::open(&cluster.home);
    wait_equal(|| pod_count(&cluster), 1);
    app.types(&in_use, "echo alive$?\r", "alive0");
    drop(next_start);

    app.drain();
    cluster.home.kubectl("config delete-context admin");
    app.next_change();
    assert_eq!(pod_count(&cluster), 0);
}

#[test]
fn a_namespace_that_admits_no_privileged_pod_and_a_pod_of_someone_else_are_refused() {
    let cluster = NodeLease::open();
    let app = &cluster.app;
    cluster.create_pod(&cluster.space, "p", json!({ "containers": [Node::container("main", IDLE)] }));
    assert_eq!(app.open_node_shell("admin", &cluster.space, "p", None).err().unwrap().code, ErrorCode::NotFound);
    cluster.home.kubectl(&format!("label namespace {} pod-security.kubernetes.io/enforce=baseline", cluster.space));
    let request = NodeShellRequest::new("admin", "node-1", &cluster.space, Node::BUSYBOX);
    let refusal = wait_for("the label to count", || app.run(app.preview_node_shell(request.clone())).err());
    assert!(refusal.message.ends_with("choose another namespace"), "{refusal}");
}

#[test]
fn a_nodes_summary_has_the_kubelets_figures_for_its_disk() {
    let cluster = NodeLease::open();
    let rule = json!({ "apiGroups": [""], "resources": ["nodes"], "verbs": ["get", "list", "watch"] });
    cluster.api.grant("node-reader", None, rule);
    let entry = cluster.entry(cluster.port);
    let limited = json!({ "token": ADMIN_TOKEN, "as": "node-reader" });
    cluster.home.write_config(&[("admin", entry.clone(), token(ADMIN_TOKEN)), ("limited", entry, limited)]);
    wait_until("the context", || cluster.app.names().contains(&"limited".into()));
    let first_disk_fact = |answer: &Json| {
        let disk = items(&answer["chapters"]).iter().find(|chapter| chapter["title"] == "Disk")?;
        Some(text(&disk["facts"][0]["value"]).to_owned())
    };
    let summary = |context| {
        cluster.app.ask(
            json!({ "about": "summary", "context": context, "resource": "nodes", "namespace": "", "name": "node-1" }),
        )
    };
    let stats = cluster.api.get("/api/v1/nodes/node-1/proxy/stats/summary");
    let capacity = format!("{:.1} GiB", stats["node"]["fs"]["capacityBytes"].as_f64().unwrap() / f64::from(1 << 30));
    let capacity_in = |answer: &Json| Some(first_disk_fact(answer)?.split_once(" free of ")?.1.to_owned());
    cluster.app.answers(&summary("admin"), capacity_in, Some(capacity));
    cluster.app.answers(
        &summary("limited"),
        first_disk_fact,
        Some("Unknown: your role may not get nodes/proxy".to_owned()),
    );
}
