//! A forward's lifecycle on a real API server, whose pods' states are set by hand.

use std::{
    fs,
    io::{Read, Write},
    net::{TcpListener, TcpStream},
};

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::{app::*, calls::*};

fn with_a_service() -> (Cluster, Kubelet) {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    cluster.api.create(pod("shop", "web", 0, Health::Running));
    let ports = json!([{ "name": "www", "port": 80, "targetPort": 8080 }, { "name": "closed", "port": 9 }, { "name": "odd", "port": 81, "targetPort": "nameless" }]);
    let metadata = json!({ "name": "web", "namespace": "shop" });
    let spec = json!({ "selector": { "app": "web" }, "ports": ports });
    cluster.api.create(json!({ "apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec }));
    (cluster, kubelet)
}

fn web(context: &str) -> ForwardRequest {
    ForwardRequest::new(context, "shop", "svc/web", "www")
}

/// Whether this process listens there. Unlike `is_free`, it does not see a forked child's copy, so needs no wait.
fn we_listen_on(port: u16) -> bool {
    const LISTENING: &str = "0A";
    let files: Vec<_> =
        fs::read_dir("/proc/self/fd").unwrap().filter_map(|file| fs::read_link(file.ok()?.path()).ok()).collect();
    fs::read_to_string("/proc/net/tcp").unwrap().lines().any(|line| {
        let fields: Vec<_> = line.split_whitespace().collect();
        let address = fields[1];
        let state = fields[3];
        let inode = fields[9];
        address.ends_with(&format!(":{port:04X}"))
            && state == LISTENING
            && files.contains(&format!("socket:[{inode}]").into())
    })
}

/// A forward to the pod through a relay, by a user who may forward and has only the verb `read` on pods.
fn limited_to(cluster: &Cluster, read: &str) -> (Relay, Home, App, u16) {
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let user = cluster.api.stream_user("shop", &[read], "create");
    let (home, app) = App::on(&[("a", cluster.entry_at(&relay.url("https")), user)]);
    let Forwarding { local_port, .. } = app.forward(ForwardRequest::new("a", "shop", pod_name("web", 0), 8080));
    (relay, home, app, local_port)
}

#[test]
fn it_keeps_its_port_through_new_pods_a_new_token_and_a_cut() {
    let (cluster, _kubelet) = with_a_service();
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let (home, app) = App::on(&[through("a", &cluster, &relay)]);
    let Forwarding { id, local_port: port, .. } = app.forward(web("a"));
    assert!(page(port).contains(&pod_name("web", 0)));

    cluster.api.delete(&format!("/api/v1/namespaces/shop/pods/{}", pod_name("web", 0)));
    wait_equal(
        || app.connection(&id).error.map(|error| error.message),
        Some("service/web has no pod that is running".to_owned()),
    );
    wait_equal(|| cluster.open_streams(), 0);
    let waiting = std::thread::spawn(move || page(port));
    cluster.api.create(pod("shop", "web", 1, Health::Running));
    assert!(waiting.join().unwrap().contains(&pod_name("web", 1)));

    let mut open = TcpStream::connect(("127.0.0.1", port)).unwrap();
    open.write_all(b"GET / HTTP/1.0\r\n").unwrap();
    wait_equal(|| app.connection(&id).traffic.unwrap().sent, 2 * 18 + 16);
    home.kubectl(&format!("config set-credentials a --token={DEVELOPER_TOKEN}"));
    wait_equal(|| app.connection(&id).error.map(|error| error.code), Some(ErrorCode::Forbidden));
    fetch(port, "/").unwrap_err();
    open.write_all(b"\r\n").unwrap();
    assert_ne!(open.read_to_end(&mut Vec::new()).unwrap(), 0);
    home.kubectl(&format!("config set-credentials a --token={SECOND_TOKEN}"));
    wait_equal(|| app.connection(&id).state, WatcherState::Live);

    relay.set_blocked(true);
    wait_equal(|| app.connection(&id).state, WatcherState::Retrying);
    relay.set_blocked(false);
    assert!(page(port).contains(&pod_name("web", 1)));
    wait_equal(|| (cluster.open_streams(), cluster.watches("pods"), app.list_watchers().len()), (1, 1, 0));
}

#[test]
fn each_way_of_ending_frees_the_port_and_closes_its_connections() {
    let (cluster, _kubelet) = with_a_service();
    let names = ["removed", "repointed", "stopped", "exit"];
    let (home, app) = App::on(&names.map(|name| cluster.context(name)));
    for context in names {
        let Forwarding { id, local_port, .. } = app.forward(web(context));
        let mut open = TcpStream::connect(("127.0.0.1", local_port)).unwrap();
        wait_equal(|| app.connection(&id).forward.unwrap().connections, 1);
        wait_until("the listener", || we_listen_on(local_port));
        match context {
            "removed" => {
                home.kubectl("config delete-context removed");
                assert_eq!(app.next_change().ended[0].id, id);
            }
            "repointed" => {
                home.kubectl("config set-cluster repointed --server=https://127.0.0.1:1");
                app.next_change();
            }
            "stopped" => assert_eq!(app.run(app.stop_context(context)), 1),
            _ => app.run(app.shutdown()),
        }
        assert!(!we_listen_on(local_port) && app.list_connections().is_empty(), "{context}");
        wait_until(context, || is_free(local_port));
        assert_eq!(open.read(&mut [0]).unwrap_or(0), 0);
        wait_equal(|| (cluster.open_streams(), cluster.watches("pods")), (0, 0));
    }
}

#[test]
fn a_refused_connection_ends_only_itself() {
    let (cluster, _kubelet) = with_a_service();
    let (_home, app) = App::on(&[cluster.context("a")]);
    let Forwarding { id, local_port, .. } = app.forward(ForwardRequest::new("a", "shop", "service/web", 9));
    fetch(local_port, "/").unwrap_err();
    let failure = wait_for("the failure", || app.connection(&id).forward.unwrap().last_failure);
    assert_eq!(failure, format!("nothing listens on port 9 of {}", pod_name("web", 0)));
    assert_eq!((app.connection(&id).state, cluster.open_streams()), (WatcherState::Live, 1));
}

#[test]
fn it_needs_no_more_of_a_role_than_kubectl_does() {
    let (cluster, _kubelet) = with_a_service();
    let user = |name, read, verb| (name, cluster.entry(), cluster.api.stream_user("shop", read, verb));
    let users = [
        user("getter", &["get"], "create"),
        user("blind", &["delete"], "create"),
        user("lister", &["get", "list"], "get"),
    ];
    let (_home, app) = App::on(&users);
    let to_pod = |context| ForwardRequest::new(context, "shop", pod_name("web", 0), 8080);
    for request in [to_pod("getter"), to_pod("blind"), web("lister")] {
        assert!(page(app.forward(request).local_port).contains("This is the pod"));
    }
}

#[test]
fn a_pod_is_read_on_one_socket_until_it_may_be_watched_and_the_tunnel_stays() {
    let (cluster, _kubelet) = with_a_service();
    let (relay, _home, _app, local_port) = limited_to(&cluster, "get");
    let reads = cluster.finished("GET", "pods");
    let sockets = relay.proxy_handshakes().len();
    let ended_tunnels = cluster.finished("CONNECT", "pods");
    wait_until("two more reads", || cluster.finished("GET", "pods") >= reads + 2);
    assert_eq!((relay.proxy_handshakes().len(), cluster.watches("pods")), (sockets, 0));

    let api = &cluster.api;
    let rule = json!({ "apiGroups": [""], "resources": ["pods"], "verbs": ["list", "watch"] });
    let role = "/apis/rbac.authorization.k8s.io/v1/namespaces/shop/roles/get-create";
    let mut widened = api.get(role);
    widened["rules"].as_array_mut().unwrap().push(rule);
    api.json("PUT", role, Some(&widened)).unwrap();
    wait_equal(|| cluster.watches("pods"), 1);
    assert!(page(local_port).contains("This is the pod"));
    assert_eq!((cluster.finished("CONNECT", "pods"), cluster.open_streams()), (ended_tunnels, 1));
    api.delete(&format!("/api/v1/namespaces/shop/pods/{}", pod_name("web", 0)));
    wait_equal(|| cluster.open_streams(), 0);
}

#[test]
fn the_tunnel_stays_while_the_reads_of_its_pod_are_refused() {
    let (cluster, _kubelet) = with_a_service();
    let (relay, _home, _app, local_port) = limited_to(&cluster, "delete");
    let sockets = relay.proxy_handshakes().len();
    let ended_tunnels = cluster.finished("CONNECT", "pods");
    wait_until("more tries, each on a new socket", || relay.proxy_handshakes().len() >= sockets + 4);
    assert!(page(local_port).contains("This is the pod"));
    assert_eq!((cluster.finished("CONNECT", "pods"), cluster.open_streams()), (ended_tunnels, 1));
}

#[test]
fn a_start_that_cannot_work_names_the_cause_and_leaves_nothing() {
    let (cluster, _kubelet) = with_a_service();
    let (_home, app) = App::on(&[cluster.context("a"), ("reader", cluster.entry(), token(DEVELOPER_TOKEN))]);
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let ours = app.forward(web("a"));
    let taken = other.local_addr().unwrap().port();
    let to = |target, port| ForwardRequest::new("a", "shop", target, port);
    let offered = app.free_port(taken).unwrap();
    wait_until("the offered port to be free", || is_free(offered));
    for (request, cause) in [
        (web("a").local_port(taken), &*format!("port {taken} is taken by another program")),
        (web("a").local_port(ours.local_port), "is taken by the forward to service/web of a"),
        (web("reader"), "cannot create resource \"pods/portforward\""),
        (web("nowhere"), "there is no context"),
        (to("service/db", "80"), "services \"db\" not found"),
        (to("pod/db", "80"), "there is no pod/db"),
        (to("secret/web", "80"), "is not a kind that has pods"),
        (to("service/web", "8080"), "has no TCP port 8080; it has 80 www, 9 closed, 81 odd"),
        (to("service/web", "odd"), "has no TCP port named nameless"),
        (to("service/web", "70000"), "70000 is not a port"),
    ] {
        let free = free_port();
        let port = request.local_port.unwrap_or(free);
        let error = app.run(app.start_forward(request.local_port(port))).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert!(!we_listen_on(free) && app.list_connections().len() == 1, "{cause}");
        wait_until(cause, || is_free(free));
    }
}
