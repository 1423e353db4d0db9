//! What a loan refuses.

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

const METHODS: [&str; 7] = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"];
const WEBSOCKET: [(&str, &str); 4] = [
    ("connection", "Upgrade"),
    ("upgrade", "websocket"),
    ("sec-websocket-version", "13"),
    ("sec-websocket-key", "dGhlIHNhbXBsZSBub25jZQ=="),
];
const SPDY: [(&str, &str); 2] = [("connection", "Upgrade"), ("upgrade", "SPDY/3.1")];

/// The requests of the user `second` that are not reads, by the server's audit log.
fn non_reads(cluster: &Cluster) -> Vec<String> {
    let audit = cluster.audit();
    let requests = audit.writes.iter().chain(&audit.connects);
    let of_loan = requests.filter(|request| request.user == "second" && !request.resource.starts_with("selfsubject"));
    let mut uris: Vec<_> = of_loan.map(|request| request.uri.clone()).collect();
    uris.dedup();
    uris
}

fn send(borrower: &Borrower, method: &str, path: &str, headers: &[(&str, &str)]) -> u16 {
    let body = if method.starts_with('P') { "{}" } else { "" };
    borrower.api.forward(method, path, headers, body).0
}

#[test]
fn no_method_upgrade_or_spelling_gets_past_a_lock_or_read_only() {
    let cluster = Cluster::audited();
    cluster.api.create(bare_pod("shop", "web"));
    let (home, app) = App::on(&[("lab", cluster.entry(), token(SECOND_TOKEN))]);
    let (id, locked) = app.lend("lab");
    let mut request = LoanRequest::new("lab");
    request.read_only = Some(true);
    let read_only = Borrower::new(&app.lend_context(request).unwrap().kubeconfig);

    let pod = "/api/v1/namespaces/shop/pods/web";
    let mut streams = [
        "exec",
        "attach",
        "portforward",
        "proxy",
        "proxy/a",
        "exec/",
        "%65xec",
        "EXEC",
        "/exec",
        "./exec",
        "log/../exec",
        "exec;a",
    ]
    .map(|end| format!("{pod}/{end}?command=id&stdout=true"))
    .to_vec();
    streams.extend(
        [
            "/api/v1/namespaces/shop/pods/web%2Fexec",
            "/api/v1/namespaces/shop/pods/web%252Fexec",
            "//api/v1/namespaces/shop/pods/web/exec",
            "/version/../api/v1/namespaces/shop/pods/web/exec",
            "/api/v1/watch/namespaces/shop/pods/web/exec",
            "/api/v1/proxy/namespaces/shop/pods/web",
            "/api/v1/namespaces/shop/services/web:80/proxy",
            "/api/v1/nodes/one/proxy/runningpods",
            "/api/v1/namespaces/shop/serviceaccounts/default/token",
        ]
        .map(String::from),
    );
    let try_everything = |borrower: &Borrower| {
        for headers in [&[][..], &WEBSOCKET, &SPDY] {
            for method in METHODS {
                let is_read = headers.is_empty() && ["GET", "HEAD"].contains(&method);
                let objects = [pod, "/api/v1/namespaces/shop/pods?dryRun=All", "/api/v1/namespaces/shop"];
                for path in streams.iter().map(String::as_str).chain(objects.into_iter().filter(|_| !is_read)) {
                    let status = send(borrower, method, path, headers);
                    assert!(status == 403 || status == 400, "{method} {path} {headers:?}: {status}");
                }
            }
        }
        assert_eq!(send(borrower, "GET", pod, &[("x-http-method-override", "DELETE")]), 200);
        assert_eq!(borrower.kubectl(&home, "auth can-i delete pods").unwrap().trim(), "yes");
    };
    try_everything(&read_only);
    app.run(app.set_lock("lab", true)).unwrap();
    try_everything(&locked);
    let refusal = locked.kubectl(&home, "delete pod web -n shop").unwrap_err();
    assert_eq!(
        refusal,
        "Error from server (Forbidden): Kubetend: lab is locked, so \"delete pods shop/web\" was not sent\n"
    );
    let refusal = locked.kubectl(&home, "exec web -n shop -- id").unwrap_err();
    assert!(refusal.contains("lab is locked"), "{refusal}");
    assert!(app.connection(&id).loan.unwrap().refused > 300);
    assert_eq!(app.list_changes(), []);

    // The log has all that came before these two, and it does record their kinds.
    app.run(app.set_lock("lab", false)).unwrap();
    send(&locked, "GET", &format!("{pod}/proxy"), &[]);
    send(&locked, "PATCH", pod, &[]);
    wait_equal(|| non_reads(&cluster), [pod.to_owned(), format!("{pod}/proxy")]);
}

#[test]
#[cfg(unix)]
fn a_write_that_waits_for_a_login_meets_the_lock_that_was_set_meanwhile() {
    let server =
        ScriptedServer::start(|exchange| exchange.json(if exchange.is_change() { 401 } else { 403 }, &json!({})));
    let home = Home::default();
    let version = "client.authentication.k8s.io/v1";
    let answer = json!({ "apiVersion": version, "kind": "ExecCredential", "status": { "token": "a-token" } });
    let script = format!("while [ -e {} ]; do sleep 0.05; done; echo '{answer}'", home.path("wait").display());
    let plugin =
        json!({ "apiVersion": version, "command": home.write_script("plugin", &script), "interactiveMode": "Never" });
    home.write_config(&[("lab", server.entry(), json!({ "exec": plugin }))]);
    let app = App::open(&home);
    let (_, borrower) = app.lend("lab");
    send(&borrower, "GET", "/version", &[]);
    let wait = home.write("wait", "");
    std::thread::scope(|scope| {
        let write = scope.spawn(|| borrower.api.json("DELETE", "/api/v1/nodes/one", None).unwrap_err());
        wait_until("the second login", || !app.list_logins().is_empty());
        app.run(app.set_lock("lab", true)).unwrap();
        std::fs::remove_file(wait).unwrap();
        assert!(write.join().unwrap().contains("lab is locked"));
    });
    assert_eq!(server.requests("/nodes/one").len(), 1);
}

#[test]
fn production_in_one_namespace_locks_that_and_what_has_no_namespace() {
    let cluster = Cluster::start();
    let (home, app) = App::on(&[cluster.context("lab")]);
    home.kubectl("config set-context lab --namespace=shop");
    wait_equal(|| app.list_contexts().contexts[0].namespace.clone(), "shop");
    app.run(app.set_production("lab", Production::Namespace)).unwrap();
    let (_, borrower) = app.lend("lab");
    for line in ["create configmap a", "delete namespace shop", "label namespace default a=b"] {
        let refusal = borrower.kubectl(&home, line).unwrap_err();
        assert!(refusal.contains("production"), "{line}: {refusal}");
    }
    borrower.kubectl(&home, "create configmap a -n default").unwrap();
}

#[test]
fn only_the_contexts_credential_reaches_the_server_and_none_reaches_the_borrower() {
    let server = ScriptedServer::start(|exchange| {
        let seen = ["authorization", "cookie", "impersonate-user"].map(|name| exchange.header(name).map(str::to_owned));
        let is_clean = seen[0].as_deref() == Some("Bearer cluster-token") && seen[1].is_none();
        let body = json!({ "isClean": is_clean, "user": seen[2] }).to_string();
        exchange.reply(200, "Set-Cookie: session=cluster-cookie\r\n", body.as_bytes())
    });
    let impersonating = json!({ "token": "cluster-token", "as": "viewer" });
    let (_home, app) =
        App::on(&[("lab", server.entry(), token("cluster-token")), ("as", server.entry(), impersonating)]);
    let (_, borrower) = app.lend("lab");
    let ask = |borrower: &Borrower, headers: &[_]| {
        let (status, body) = borrower.api.forward("GET", "/version", headers, "");
        (status, serde_json::from_slice::<Json>(&body).unwrap())
    };
    let as_admin = [("impersonate-user", "admin"), ("cookie", "mine=1")];
    assert_eq!(ask(&borrower, &as_admin), (200, json!({ "isClean": true, "user": "admin" })));
    assert!(!std::fs::read_to_string(&borrower.kubeconfig).unwrap().contains("cluster-token"));
    assert!(!json!(app.list_connections()).to_string().contains(&borrower.token));
    #[cfg(unix)]
    assert_eq!([mode(&borrower.kubeconfig), mode(borrower.kubeconfig.ancestors().nth(2).unwrap())], [0o600, 0o700]);

    let (_, limited) = app.lend("as");
    assert_eq!(ask(&limited, &[]).1["user"], "viewer");
    assert_eq!(ask(&limited, &as_admin).0, 403);

    let requests = server.requests("/version").len();
    for header in [("origin", "https://page.example"), ("sec-fetch-site", "cross-site"), ("host", "rebound.example")] {
        assert_eq!(ask(&borrower, &[header]).0, 403, "{header:?}");
    }
    for wrong in [&limited.token, "cluster-token"] {
        let api = Api::new(&borrower.api.url, Some(&borrower.authority), wrong);
        assert_eq!(api.forward("GET", "/version", &[], "").0, 401);
    }
    assert_eq!(server.requests("/version").len(), requests);
}

#[test]
fn a_handle_that_is_limited_to_a_namespace_lends_nothing() {
    let (_home, app) = App::on(&[offline("lab")]);
    let limited = app.with_scope(|_, namespace| namespace.map(drop).ok_or(Error::new(ErrorCode::NotPermitted, "no")));
    assert_eq!(limited.lend_context(LoanRequest::new("lab")).unwrap_err().code, ErrorCode::NotPermitted);
    assert!(limited.open_local_terminal(LocalTerminalRequest::new("lab")).is_err());
    assert_eq!(app.lend_context(LoanRequest::new("other")).unwrap_err().code, ErrorCode::UnknownContext);
    assert_eq!(app.list_connections(), []);
}
