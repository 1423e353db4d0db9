//! What the window says of a commit that did not simply succeed.

use std::sync::Arc;

use kubetend_testkit::{keys::*, workloads::*, *};
use parking_lot::Mutex;

use crate::{changes::*, editor::*, open};

const CONFIG_MAPS: &str = "/api/v1/namespaces/shop/configmaps";

/// An admission webhook for ConfigMaps that passes every dry run. It refuses to write one called `refused…`,
/// and holds up a write while `gate` is locked.
struct Webhook {
    gate: Arc<Mutex<()>>,
    writes: Arc<Mutex<usize>>,
    _server: ScriptedServer,
}

impl Webhook {
    fn start(cluster: &Cluster) -> Self {
        let gate = Arc::new(Mutex::new(()));
        let writes = Arc::new(Mutex::new(0));
        let shared = (gate.clone(), writes.clone());
        let server = ScriptedServer::start(move |exchange| {
            let (gate, writes) = &shared;
            let request = serde_json::from_str::<Json>(&exchange.body).unwrap()["request"].take();
            let is_write = request["dryRun"] != true;
            if is_write {
                *writes.lock() += 1;
                drop(gate.lock());
            }
            let is_refused = is_write && request["name"].as_str().unwrap().starts_with("refused");
            let response =
                json!({ "uid": request["uid"], "allowed": !is_refused, "status": { "message": "not today" } });
            exchange.json(
                200,
                &json!({ "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response }),
            )
        });
        cluster.api.create(json!({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
            "metadata": { "name": "gate" },
            "webhooks": [{
                "name": "gate.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"], "timeoutSeconds": 30,
                "clientConfig": { "url": server.url(), "caBundle": server.entry()["certificate-authority-data"] },
                "namespaceSelector": { "matchLabels": { "kubernetes.io/metadata.name": "shop" } },
                "rules": [{ "apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE"] }],
            }],
        }));
        wait_until("the webhook to be called", || {
            let probe = config_map("shop", "probe", json!({}));
            cluster.api.json("POST", &format!("{CONFIG_MAPS}?dryRun=All"), Some(&probe)).unwrap();
            !server.requests("").is_empty()
        });
        Self { gate, writes, _server: server }
    }
}

fn exists(cluster: &Cluster, name: &str) -> bool {
    cluster.api.json("GET", &format!("{CONFIG_MAPS}/{name}"), None).is_ok()
}

#[test]
fn one_of_six_objects_is_refused_at_the_commit_and_the_other_five_are_undone() {
    let cluster = Cluster::start();
    let _webhook = Webhook::start(&cluster);
    let (_home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    let names = ["a", "b", "refused", "d", "e", "f"];
    write(&window, &config_maps(&names));
    window.click(".tools button", "Preview…");
    window.click(READY, "Apply");
    window.sees("dialog li", "Partly made 6 objects: 5 created, 1 not made");
    window.sees("dialog .result", "Not made ConfigMap shop/refused");
    window.sees("dialog .result", "not today");
    window.click("dialog summary", "6 objects");
    window.sees("dialog .result", "Created ConfigMap shop/f");
    window.check_screen("outcome-partial");
    assert_eq!(names.map(|name| exists(&cluster, name)), [true, true, false, true, true, true]);

    window.click("dialog button", "Close");
    window.sees(".refusal", "6 objects: 5 created, 1 not made Line");
    window.check_screen("outcome-partial-editor");
    window.click("footer button", "Changes");
    window.click("button", "Undo: apply");
    window.sees("dialog li", "(5 of 6 objects)");
    window.click(READY, "Undo");
    window.sees(RECORDS, "6 objects: 5 undone, 1 not made");
    window.check_screen("outcome-partial-undone");
    assert_eq!(names.map(|name| exists(&cluster, name)), [false; 6]);
}

#[test]
fn a_preview_that_no_longer_holds_shows_the_new_diff_and_is_made_again() {
    let cluster = Cluster::start();
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    let apply = |text: String| {
        let file = home.write("theirs.yaml", text);
        home.kubectl(&format!("apply --server-side --field-manager=kubetend -f {}", file.display()));
    };
    let red = config_maps(&["settings"]).replace("blue", "red");
    apply(red.clone());
    write(&window, &config_maps(&["settings"]));
    window.click(".tools button", "Preview…");
    window.sees(READY, "Apply");
    apply(red + "  theirs: added\n");
    window.click(READY, "Apply");
    window.sees("dialog .result .removed", "theirs: added");
    window.check_screen("outcome-new-diff");
    assert_eq!(
        cluster.api.get(&format!("{CONFIG_MAPS}/settings"))["data"],
        json!({ "colour": "red", "theirs": "added" })
    );

    window.click("dialog button", "Preview again");
    window.click(READY, "Apply");
    window.sees(".notice", "Done: apply");
    assert_eq!(cluster.api.get(&format!("{CONFIG_MAPS}/settings"))["data"], json!({ "colour": "blue" }));
}

#[test]
fn an_unknown_outcome_is_not_sent_again_and_turns_into_made_or_not_made() {
    let cluster = Cluster::start();
    let webhook = Webhook::start(&cluster);
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let far = ("far", cluster.entry_at(&relay.url("https")), json!({ "token": ADMIN_TOKEN }));
    let (_home, window) = on_deployments(&cluster, &[far], &[]);
    let lose_the_answer = |name: &str, lands: bool| {
        let gate = webhook.gate.lock();
        let writes = *webhook.writes.lock();
        write(&window, &config_maps(&[name]));
        window.click(".tools button", "Preview…");
        window.click(READY, "Apply");
        wait_equal(|| *webhook.writes.lock(), writes + 1);
        relay.silence();
        drop(gate);
        wait_equal(|| exists(&cluster, name), lands);
        relay.set_blocked(true);
        window.sees("dialog li .state", "Unknown");
        assert_eq!(window.texts("dialog footer button"), ["Close"]);
    };

    lose_the_answer("late", true);
    window.sees("footer button", "1 change with unknown outcome");
    window.check_screen("outcome-unknown");
    relay.set_blocked(false);
    window.sees("dialog li .state", "Done");
    window.sees(".notice", "Done: apply ConfigMap shop/late");
    window.press(&[ESCAPE]);
    wait_equal(|| window.texts(TEXT), [""; 0]);

    lose_the_answer("refused", false);
    window.press(&[ESCAPE]);
    window.sees("[data-region=dock] .banner", "its outcome is unknown");
    assert_eq!(window.texts(".tools .primary:enabled"), [""; 0]);
    window.check_screen("outcome-unknown-editor");
    relay.set_blocked(false);
    window.sees(".refusal", "The change was not made");
    window.sees(".notice", "Not made: apply ConfigMap shop/refused");
    window.sees(".tools .primary:enabled", "Preview…");
    assert_eq!(*webhook.writes.lock(), 2);
}

#[test]
fn a_commit_whose_dialog_was_closed_still_reports_and_closes_no_other_dialog() {
    let cluster = Cluster::start();
    let webhook = Webhook::start(&cluster);
    let (_home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    let gate = webhook.gate.lock();
    write(&window, &config_maps(&["a", "refused"]));
    window.click(".tools button", "Preview…");
    window.click(READY, "Apply");
    window.click("dialog button", "Close");
    window.sees("[data-region=dock] .banner", "This text is being sent");
    window.click("footer button", "Keys");
    drop(gate);
    window.sees(".notice", "Not fully applied: apply 2 objects, in lab. 2 objects: 1 created, 1 not made");
    assert_eq!(window.texts("dialog").len(), 1);
}

#[test]
fn a_write_that_a_kill_cut_off_is_unknown_at_the_next_start_until_it_is_found_out() {
    let cluster = Cluster::start();
    let webhook = Webhook::start(&cluster);
    let (home, window) = on_deployments(&cluster, &[cluster.context("lab")], &[]);
    let gate = webhook.gate.lock();
    write(&window, &config_maps(&["refused", "second"]));
    window.click(".tools button", "Preview…");
    window.click(READY, "Apply");
    wait_equal(|| *webhook.writes.lock(), 1);
    signal(window.pid, "KILL");
    drop(gate);

    let window = open(&home, &[]);
    window.click("footer button", "Changes");
    window.sees(RECORDS, "2 objects: 1 unknown, 1 not made");
    window.check_screen("outcome-after-kill");
    window.sees(RECORDS, "2 objects not made");
    assert_eq!((window.texts(".notice").len(), *webhook.writes.lock()), (0, 1));
}
