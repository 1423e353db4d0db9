//! The tests lease their API servers in turn, and none may see what another has left.
//! Each test here runs in a process of its own, so that no other takes a server from its pool.

use std::{collections::BTreeMap, fs};

use kubetend_testkit::{workloads::*, *};

use crate::app::*;

const SHOP_PODS: &str = "/api/v1/namespaces/shop/pods";

/// Every object of every resource that discovery names, from the server's caches and from etcd.
fn inventory(cluster: &Cluster) -> BTreeMap<String, Vec<String>> {
    let mut versions = vec!["/api/v1".to_owned()];
    for group in items(&cluster.api.get("/apis")["groups"]) {
        versions.push(format!("/apis/{}", text(&group["preferredVersion"]["groupVersion"])));
    }
    let mut inventory = BTreeMap::new();
    for version in versions {
        for resource in items(&cluster.api.get(&version)["resources"]) {
            let name = text(&resource["name"]);
            // The server writes its own lease and ConfigMap some time after it is ready.
            let selector = match name {
                "leases" | "configmaps" => "fieldSelector=metadata.namespace!=kube-system",
                _ => "",
            };
            if !items(&resource["verbs"]).contains(&json!("watch")) {
                continue;
            }
            for source in ["resourceVersion=0", ""] {
                let path = format!("{version}/{name}?{source}&{selector}");
                let list = cluster.api.get(&path);
                let describe = |object: &Json| {
                    let metadata = &object["metadata"];
                    format!("{} {} {}", metadata["namespace"], metadata["name"], metadata["labels"])
                };
                let mut objects: Vec<_> = items(&list["items"]).iter().map(describe).collect();
                objects.sort();
                inventory.insert(path, objects);
            }
        }
    }
    inventory
}

fn developer_may_list_nodes(cluster: &Cluster) -> bool {
    let developer = Api::new(&cluster.api.url, Some(&cluster.authority.pem), DEVELOPER_TOKEN);
    developer.json("GET", "/api/v1/nodes", None).is_ok()
}

/// Objects that a test can add without costing the pool its server. Each name and address can be taken only once.
fn add_ordinary_objects(cluster: &Cluster) {
    let api = &cluster.api;
    api.create(namespace("other"));
    api.create(deployment("other", "web", 1));
    api.create(json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "worker" } }));

    let mut held = bare_pod("shop", "held");
    held["metadata"]["finalizers"] = json!(["demo.invalid/hold"]);
    api.create(event(&api.create(held), "Warning", "Failed", "It failed"));

    let mut web = service("shop", "web");
    web["spec"]["clusterIP"] = "127.96.0.77".into();
    api.create(web);

    let metadata = json!({ "name": "nodes" });
    let rbac = "rbac.authorization.k8s.io";
    let version = format!("{rbac}/v1");
    api.create(json!({
        "apiVersion": version, "kind": "ClusterRoleBinding", "metadata": metadata,
        "roleRef": { "apiGroup": rbac, "kind": "ClusterRole", "name": "reader" },
        "subjects": [{ "kind": "User", "name": "developer" }],
    }));
    wait_until("the binding", || developer_may_list_nodes(cluster));
}

#[test]
fn a_reused_server_has_no_object_role_client_count_or_audit_of_the_last_test() {
    if in_child().is_none() {
        passes(&mut child(&Home::default(), ""));
        return;
    }
    let first = Cluster::audited();
    let pid = first.pid();
    let pristine = inventory(&first);
    add_ordinary_objects(&first);
    // Both clients outlive the lease.
    let stale_api = first.api.clone();
    let (_home, stale_app) = App::on(&[first.context("a")]);
    stale_app.live("a", "pods");
    wait_equal(|| first.watches("pods"), 1);
    drop(first);

    let second = Cluster::audited();
    assert_eq!(second.pid(), pid, "the server was not reused");
    assert!(!developer_may_list_nodes(&second));
    assert!(stale_api.json("POST", SHOP_PODS, Some(&bare_pod("shop", "late"))).is_err());
    assert_eq!(second.open_watches(), BTreeMap::new());
    assert_eq!(second.finished("WATCH", "pods"), 0);
    assert_eq!(second.finished("POST", "pods"), 0);
    assert_eq!(second.audit().writes.len(), 0);
    assert_eq!(second.audit().open_watches.len(), 0);
    assert_eq!(inventory(&second), pristine);
    add_ordinary_objects(&second);
}

#[test]
fn a_server_that_a_test_has_extended_or_reconfigured_is_not_reused() {
    if in_child().is_none() {
        passes(&mut child(&Home::default(), ""));
        return;
    }
    let add_crd = |api: &Api| create_backups(api, &[("nightly", "Done", "1Gi")]);
    let add_api_service = |api: &Api| {
        api.create(json!({
            "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": { "name": "v1.demo.invalid" },
            "spec": { "group": "demo.invalid", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100 },
        }));
    };
    let add_webhook = |api: &Api| {
        let kind = "ValidatingWebhookConfiguration";
        api.create(
            json!({ "apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": { "name": "a" } }),
        );
    };
    let take_node_port = |api: &Api| {
        let mut web = service("shop", "web");
        web["spec"]["type"] = "NodePort".into();
        api.create(web);
    };
    let delete_role = |api: &Api| api.delete("/apis/rbac.authorization.k8s.io/v1/clusterroles/reader");
    let changes: [&dyn Fn(&Api); 5] = [&add_crd, &add_api_service, &add_webhook, &take_node_port, &delete_role];

    let mut cluster = Cluster::start();
    for (number, change) in changes.into_iter().enumerate() {
        let pid = cluster.pid();
        change(&cluster.api);
        drop(cluster);
        cluster = Cluster::start();
        assert!(!is_running(pid), "the server still runs after change {number}");
    }
}

#[test]
fn no_server_or_folder_outlives_a_test_binary_that_fails() {
    if in_child().is_some() {
        let idle = Cluster::start();
        let _in_use = Cluster::start();
        drop(idle);
        let pids: Vec<_> = children(std::process::id()).into_iter().map(|(pid, _)| pid).collect();
        println!("\nservers: {}", json!(pids));
        panic!("this test fails on purpose");
    }
    let home = Home::default();
    let temporary = home.path("tmp");
    fs::create_dir(&temporary).unwrap();
    let output = child(&home, "").env("TMPDIR", &temporary).output().unwrap();
    assert!(!output.status.success());

    let stdout = String::from_utf8(output.stdout).unwrap();
    let pids = stdout.lines().find_map(|line| line.strip_prefix("servers: ")).expect(&stdout);
    let pids: Vec<u32> = serde_json::from_str(pids).unwrap();
    assert_eq!(pids.len(), 4, "two API servers and their etcds");
    assert!(!pids.into_iter().any(is_running));
    assert_eq!(fs::read_dir(temporary).unwrap().count(), 0);
}
