use kubetend_testkit::{workloads::*, *};

use crate::*;

#[test]
fn the_overview_is_a_contexts_first_page_and_has_a_row_for_each_ticked_one() {
    let cluster = Cluster::start();
    let _kubelet = Kubelet::start(&cluster.api);
    let mut web = deployment("shop", "web", 1);
    web["status"] = json!({ "replicas": 1, "updatedReplicas": 1 });
    cluster.api.create(web);
    cluster.api.create(pod("shop", "web", 0, Health::Crashing));
    let unticked = Relay::start(Protocol::Plain, cluster.port);
    let home = Home::default();
    let token = json!({ "token": ADMIN_TOKEN });
    home.write_config(&[
        cluster.context("prod"),
        ("dead", cluster.entry_at(&format!("https://127.0.0.1:{}", free_port())), token.clone()),
        ("sso", cluster.entry(), home.password_login("Always")),
        ("developer", cluster.entry(), json!({ "token": DEVELOPER_TOKEN })),
        ("unticked", cluster.entry_at(&unticked.url("https")), token),
    ]);
    home.kubectl("config unset current-context");
    let window = open(&home, &[]);

    window.click("nav [role=option]", "prod");
    window.sees("[aria-label=Workloads]", "Deployments 1 Degraded StatefulSets None");
    window.sees("[aria-label=Cluster]", "Nodes 3 Healthy Kubernetes v1.");
    window.sees("section[aria-label=CPU]", "12 cores allocatable Used Unknown: no node metrics Requested 0% 0.1 cores");
    cluster.api.patch("/apis/apps/v1/namespaces/shop/deployments/web", json!({ "spec": { "replicas": 2 } }));
    window.sees("[aria-label='Recent changes']", "Deployment web");
    window.check_screen("overview-one");

    window.tick("dead");
    window.tick("sso");
    window.sees("tbody tr", "prod 1 Degraded 3 Healthy 1");
    window.sees("tbody tr", "dead is not responding");
    window.sees("tbody tr", "sso needs you to log in");
    window.check_screen("overview-several");
    assert_eq!(unticked.bytes_relayed(), 0);
    window.tick("developer");
    command(&window, "ns shop", "Switch to the namespace shop");
    window.sees("tbody tr", "developer 1 Degraded others unknown");
    window.click("tbody button", "prod");
    window.click("button", "Show problems");
    window.sees("[aria-label=Problems] li", "OOMKilled");
}

#[test]
fn the_first_launch_opens_it_and_its_usage_says_how_many_nodes_it_leaves_out() {
    let cluster = Cluster::start();
    let _kubelet = Kubelet::start(&cluster.api);
    let usage = |node: &Json| (node["metadata"]["name"] != NODES[0]).then(|| ["1".into(), "1Gi".into()]);
    let _metrics = Metrics::start(&cluster.api, usage);
    let home = Home::default();
    home.write_config(&[cluster.context("prod")]);
    // The first launch has no saved view, so it opens the overview.
    let window = Window::open(program(), &home, &[]);
    window.sees("section[aria-label=CPU]", "2 cores Requested 0% 0 cores Used leaves out 1 node without metrics");
}
