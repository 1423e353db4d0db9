//! Where a connection is said to fail.

use super::{openssl::CA, *};

fn steps(app: &App, context: &str) -> Vec<Step> {
    app.run(app.check_connection(context)).unwrap().steps
}

#[test]
fn each_fault_is_told_at_its_own_step() {
    let cluster = Cluster::start();
    let gate = ScriptedServer::start(|exchange| exchange.reply(403, "", b"connect to the VPN"));
    let closed = free_port();
    let proxy = Relay::start(Protocol::HttpProxy, cluster.port);
    let through = |proxy: &str, server: &str| {
        let mut entry = cluster.entry_at(server);
        entry["proxy-url"] = proxy.replace("//", "//me:hunter2@").into();
        entry
    };
    let plugin = json!({ "exec": { "apiVersion": crate::logins::V1, "command": "false", "interactiveMode": "Never" } });
    let down = format!("http://127.0.0.1:{closed}");
    let cases = [
        (Stage::File, "does not exist", cluster.entry(), json!({ "tokenFile": "gone" })),
        (Stage::File, "not a PEM private key", cluster.entry(), tls::user("junk", "junk")),
        (Stage::Proxy, "The proxy comes from proxy-url", through(&down, "https://cluster.invalid"), admin()),
        // A label this long is refused before anything is asked.
        (Stage::Name, "Check the name", cluster.entry_at(&format!("http://{}.invalid", "a".repeat(70))), admin()),
        (Stage::Tcp, "refused", cluster.entry_at(&format!("https://127.0.0.1:{closed}")), admin()),
        (
            Stage::Tls,
            "only for 127.0.0.1, cluster.invalid",
            through(&proxy.url("http"), "https://other.invalid"),
            admin(),
        ),
        (Stage::Login, "the login plugin false failed", cluster.entry(), plugin),
        (Stage::Login, "refused the credentials", cluster.entry(), token("hunter2")),
        (Stage::Identity, "403 Forbidden: connect to the VPN", gate.entry(), admin()),
        (Stage::Identity, "check the server's path", cluster.entry_at(&format!("{}/x", cluster.api.url)), admin()),
        (Stage::Login, "give it a user", cluster.entry(), json!({})),
        (Stage::Tls, "with https://", json!({ "server": cluster.api.url.replace("https", "http") }), admin()),
    ];
    for (stage, words, entry, user) in cases {
        let (_home, app) = App::on(&[("a", entry, user)]);
        let mut steps = steps(&app, "a");
        assert!(!json!(steps).to_string().contains("hunter2"));
        let last = steps.pop().unwrap();
        assert!((last.stage, last.outcome) == (stage, StepOutcome::Failed) && last.message.contains(words), "{last:?}");
        assert!(
            steps.iter().all(|step| step.outcome != StepOutcome::Failed) && steps.len() == stage as usize,
            "{steps:?}"
        );
    }
    wait_equal(|| proxy.open(), 0);
    let (_home, app) = App::on(&[("a", cluster.entry(), token("wrong"))]);
    assert_eq!(steps(&app, "a").pop().unwrap().code, Some(ErrorCode::Unauthorized));
    assert_eq!(app.run(app.check_connection("none")).err().unwrap().code, ErrorCode::UnknownContext);
}

#[test]
fn it_says_who_you_are_and_what_you_may_list_as_kubectl_does() {
    let cluster = Cluster::start();
    let (home, app) = App::on(&[("a", cluster.entry(), token(DEVELOPER_TOKEN))]);
    let told = |index: usize| steps(&app, "a").swap_remove(index);
    let everything = "pods, deployments, services, configmaps, secrets, events, namespaces, nodes";
    assert_eq!((told(7).outcome, told(7).message), (StepOutcome::Warning, format!("Not in default: {everything}")));
    home.kubectl("config set-context a --namespace=shop");
    app.next_change();
    let allowed = "In shop: pods, deployments, services, configmaps, events\nNot in shop: secrets, namespaces, nodes";
    assert_eq!((told(7).outcome, &*told(7).message), (StepOutcome::Passed, allowed));
    let asked = |line: &str| home.kubectl_command().args(line.split(' ')).output().unwrap().status.success();
    assert_eq!(
        ["auth can-i list pods", "auth can-i list pods -A", "auth can-i list secrets"].map(asked),
        [true, false, false]
    );
    let identity = told(6);
    if asked("auth whoami") {
        assert_eq!(identity.message, "developer, in system:authenticated");
    } else {
        assert_eq!(identity.outcome, StepOutcome::Skipped, "{identity:?}");
    }
}

mod quick {
    use super::*;

    #[test]
    fn a_key_that_is_not_supported_is_a_problem_before_any_connection() {
        let openssl = Openssl::default();
        let home = Home::default();
        let [weak, strong] = ["RSA-1024", "P-521"].map(|key| openssl.issue("it", key, None, CA, ""));
        let entry = |pair: &Pair| json!({ "server": "https://cluster.invalid", "certificate-authority-data": data(&pair.certificate) });
        let user = |pair: &Pair| tls::user(&pair.certificate, &pair.key);
        home.write_config(&[
            ("a", entry(&strong), user(&weak)),
            ("b", entry(&weak), admin()),
            ("c", entry(&strong), user(&strong)),
        ]);
        let problems = options(&home).read_contexts().problems;
        let starts: Vec<_> = problems.iter().map(|it| it.message.split(" is of a kind").next().unwrap()).collect();
        assert_eq!(starts, ["context \"a\": the client key", "context \"b\": the certificate authority's key"]);
    }
}
