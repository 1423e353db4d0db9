//! Rollouts and drains, with the real controllers and the real kubelet.

use kubetend_core::*;
use kubetend_testkit::{
    workloads::{budget, namespace},
    *,
};

use crate::*;

const SERVING: &str = "trap exit TERM; sleep 100000 & wait";

impl Lab {
    pub fn change(&self, action: &str, resource: &str, name: &str, mut more: Json) -> Json {
        (more["action"], more["resource"]) = (action.into(), resource.into());
        (more["namespace"], more["name"]) = (self.space.as_str().into(), name.into());
        more
    }

    #[track_caller]
    fn reaches(&self, record: &ChangeRecord, state: ProgressState, message: &str) -> Progress {
        eventually(|| match self.app.record(record).progress.unwrap() {
            progress if progress.state == state && progress.message.contains(message) => Ok(progress),
            progress => Err(format!("{progress:?}")),
        })
    }

    fn workload(&self, kind: &str, name: &str) {
        let (labels, metadata) = (json!({ "app": name }), json!({ "name": name, "namespace": self.space }));
        let pod = json!({ "containers": [Node::container("main", SERVING)], "terminationGracePeriodSeconds": 2 });
        let spec = json!({ "selector": { "matchLabels": labels }, "template": { "metadata": { "labels": labels }, "spec": pod } });
        self.api.create(json!({ "apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec }));
    }

    fn on_the_node(&self) -> Vec<String> {
        let names = self.home.kubectl("get pods --all-namespaces --field-selector=spec.nodeName=node-1 --output=name");
        names.lines().map(|name| name[4..].split('-').next().unwrap().to_owned()).collect()
    }
}

#[test]
fn a_rollout_is_followed_until_kubectl_too_calls_it_complete() {
    let lab = Lab::open();
    lab.deploy(&lab.space, "web", 2, Node::container("main", SERVING));
    let old = lab.ready(&lab.space, "web", 2);
    for (change, replicas) in [
        (lab.change("restart", "deploy", "web", json!({})), 2),
        (lab.change("scale", "deploy", "web", json!({ "replicas": 3 })), 3),
    ] {
        let record = lab.app.make("admin", change);
        assert_eq!(record.progress.as_ref().unwrap().state, ProgressState::Running);
        assert_eq!(lab.reaches(&record, ProgressState::Settled, "Rolled out").done, replicas);
        assert!(lab.home.kubectl("rollout status deploy/web --watch=false").contains("successfully rolled out"));
    }
    assert!(lab.ready(&lab.space, "web", 3).iter().all(|pod| !old.contains(pod)));

    lab.home.kubectl("patch deploy/web --patch={\"spec\":{\"progressDeadlineSeconds\":12}}");
    let broken = lab
        .app
        .make("admin", lab.change("setImage", "deploy", "web", json!({ "images": { "main": "lab.invalid/none:1" } })));
    lab.reaches(&broken, ProgressState::Held, "has ErrImageNeverPull");
    lab.reaches(&broken, ProgressState::Failed, "timed out progressing");
    lab.reaches(&lab.app.undo(&broken).unwrap(), ProgressState::Settled, "Rolled out");
    wait_equal(|| lab.app.list_connections().len(), 0);
    assert!(lab.app.story().contains("restart Deployment"), "{}", lab.app.story());
}

#[test]
fn a_rollback_of_each_kind_equals_kubectls() {
    let lab = Lab::open();
    for (kind, resource) in [("Deployment", "deploy"), ("StatefulSet", "sts"), ("DaemonSet", "ds")] {
        let [ours, theirs] = ["ours", "theirs"].map(|whose| format!("{resource}{whose}"));
        let revisions = |name: &str| {
            lab.app.run(lab.app.list_revisions("admin", ObjectRef::new(resource, &lab.space, name))).unwrap()
        };
        for name in [&ours, &theirs] {
            lab.workload(kind, name);
            for number in 1..=3 {
                if number > 1 {
                    let (note, labels) = (
                        json!({ "kubernetes.io/change-cause": format!("v{number}") }),
                        json!({ "v": number.to_string() }),
                    );
                    let patch = json!({ "metadata": { "annotations": note }, "spec": { "template": { "metadata": { "labels": labels } } } });
                    lab.home.kubectl(&format!("patch {resource}/{name} --patch={patch}"));
                }
                wait_equal(|| revisions(name).len(), number);
            }
        }
        let history = revisions(&ours);
        let facts: Vec<_> =
            history.iter().map(|it| json!([it.number, it.cause, it.current, it.images[0] == Node::BUSYBOX])).collect();
        assert_eq!(json!(facts), json!([[3, "v3", true, true], [2, "v2", false, true], [1, null, false, true]]));
        assert!(history[0].diff.contains("-    v: \"2\"\n+    v: \"3\"\n"), "{}", history[0].diff);

        let state = |name: &str| {
            let shown = "{.spec.template}{.metadata.annotations.kubernetes\\.io/change-cause}";
            lab.home.kubectl(&format!("get {resource}/{name} --output=jsonpath={shown}")).replace(name, "")
        };
        for (revision, flag, newest) in [(None, "--to-revision=0", 4), (Some(1), "--to-revision=1", 5)] {
            let before = state(&ours);
            let record =
                lab.app.make("admin", lab.change("rollback", resource, &ours, json!({ "revision": revision })));
            lab.home.kubectl(&format!("rollout undo {resource}/{theirs} {flag}"));
            assert_eq!((state(&ours), state(&ours) == before), (state(&theirs), false));
            wait_equal(|| [&ours, &theirs].map(|name| revisions(name)[0].number), [newest; 2]);
            if revision.is_some() {
                lab.reaches(&record, ProgressState::Settled, "Rolled out");
                lab.app.undo(&record).unwrap();
                assert_eq!(state(&ours), before);
            }
        }
    }
}

#[test]
fn a_rollback_is_refused_if_the_template_has_changed_since_its_preview() {
    let lab = Lab::open();
    lab.workload("Deployment", "web");
    let revisions = || lab.app.run(lab.app.list_revisions("admin", ObjectRef::new("deploy", "", "web"))).unwrap();
    wait_equal(|| revisions().len(), 1);
    lab.home.kubectl("set image deploy/web main=lab.invalid/none:1");
    wait_equal(|| revisions().len(), 2);
    let preview = lab.app.preview("admin", lab.change("rollback", "deploy", "web", json!({}))).unwrap();
    lab.home.kubectl("set env deploy/web NEW=1");
    let error = lab.app.commit(&preview).unwrap_err();
    assert!(error.message.starts_with("spec.template of Deployment"), "{error}");
    assert!(error.diff.unwrap().lines().any(|line| line.starts_with('-') && line.contains("name: NEW")));
}

#[test]
fn twenty_rollbacks_from_a_missed_deadline_are_reported_as_they_end() {
    let lab = Lab::open();
    let names: Vec<_> = (0..5).map(|number| format!("web{number}")).collect();
    for name in &names {
        lab.deploy(&lab.space, name, 1, Node::container("main", SERVING));
        lab.home
            .kubectl(&format!("patch deploy/{name} --patch={}", json!({ "spec": { "progressDeadlineSeconds": 8 } })));
    }
    let make_for_each = |action: &str, more: Json| -> Vec<_> {
        names.iter().map(|name| lab.app.make("admin", lab.change(action, "deploy", name, more.clone()))).collect()
    };
    for round in 0..4 {
        for broken in make_for_each("setImage", json!({ "images": { "main": format!("lab.invalid/none:{round}") } })) {
            lab.reaches(&broken, ProgressState::Failed, "timed out progressing");
        }
        for (name, rollback) in names.iter().zip(make_for_each("rollback", json!({}))) {
            wait_until("its end", || lab.app.record(&rollback).task.is_none());
            assert_eq!(lab.app.record(&rollback).progress.unwrap().message, "Rolled out");
            assert!(lab.home.kubectl(&format!("rollout status deploy/{name} --watch=false")).contains("successfully"));
        }
    }
}

#[test]
fn the_controllers_delete_a_claim_exactly_when_its_name_was_asked_for() {
    let lab = Lab::open();
    let app = &lab.app;
    let claim = json!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } });
    let stateful_set = |name: &str, replicas: u8, policy: &str| {
        let labels = json!({ "app": name });
        json!({
            "apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": { "name": name },
            "spec": {
                "replicas": replicas, "podManagementPolicy": "Parallel", "selector": { "matchLabels": labels },
                "persistentVolumeClaimRetentionPolicy": { "whenScaled": policy, "whenDeleted": policy },
                "template": { "metadata": { "labels": labels }, "spec": { "containers": [Node::container("main", SERVING)] } },
                "volumeClaimTemplates": [{ "metadata": { "name": "data" }, "spec": claim }],
            },
        })
    };
    let apply = |manifest: Json| json!({ "action": "apply", "text": manifest.to_string() });
    let count =
        |kind: &str, name: &str| lab.home.kubectl(&format!("get {kind} -l app={name} --output=name")).lines().count();

    for policy in ["Retain", "Delete"] {
        for spelling in ["scale", "edit", "apply", "undo", "delete"] {
            let name = &format!("{spelling}-{}", policy.to_lowercase());
            app.make("admin", apply(stateful_set(name, 1, policy)));
            let growth = app.make("admin", apply(stateful_set(name, 2, policy)));
            wait_equal(|| [count("pvc", name), count("pods", name)], [2, 2]);
            let original = app.run(app.read_object("admin", ObjectRef::new("sts", "", name), false)).unwrap().text;
            let edited = original.replacen("\n  replicas: 2", "\n  replicas: 1", 1);
            let change = match spelling {
                "apply" => apply(stateful_set(name, 1, policy)),
                "undo" => json!({ "action": "undo", "id": growth.id }),
                action => {
                    lab.change(action, "sts", name, json!({ "replicas": 1, "original": original, "text": edited }))
                }
            };
            let preview = app.preview("admin", change).unwrap();
            let asks = app
                .run(app.commit_change(&preview.token, None))
                .is_err_and(|it| it.code == ErrorCode::ConfirmationNeeded);
            assert_eq!(asks, policy == "Delete", "{name}");
            if asks {
                app.run(app.commit_change(&preview.token, Some(name))).unwrap();
            }
            let pods = usize::from(spelling != "delete");
            wait_equal(|| [count("pvc", name), count("pods", name)], [if asks { pods } else { 2 }, pods]);
        }
    }
    // The garbage collector has had its time for those that retain.
    assert_eq!(lab.home.kubectl("get pvc --output=name").matches("retain").count(), 10);
}

#[test]
fn a_namespace_is_applied_together_with_its_default_service_account() {
    let lab = Lab::open();
    let name = format!("{}-new", lab.space);
    let account = json!({
        "apiVersion": "v1", "kind": "ServiceAccount", "automountServiceAccountToken": false,
        "metadata": { "name": "default", "namespace": name },
    });
    let others = (0..20).map(|number| namespace(&format!("{name}-{number}")));
    let text: String =
        [namespace(&name)].into_iter().chain(others).chain([account]).map(|it| format!("{it}\n")).collect();
    lab.app.make("admin", json!({ "action": "apply", "text": text }));
    let stored = lab.api.get(&format!("/api/v1/namespaces/{name}/serviceaccounts/default"));
    assert_eq!(stored["automountServiceAccountToken"], false);
}

struct Uncordon<'a>(&'a Lab);

impl Drop for Uncordon<'_> {
    fn drop(&mut self) {
        self.0.api.patch("/api/v1/nodes/node-1", json!({ "spec": { "unschedulable": null } }));
    }
}

#[test]
fn a_drain_waits_for_a_budget_can_be_stopped_and_leaves_what_kubectls_leaves() {
    let lab = Lab::open();
    let _uncordon = Uncordon(&lab);
    wait_equal(|| lab.on_the_node().len(), 0);
    lab.workload("DaemonSet", "agent");
    let populate = || {
        lab.run(&lab.space, "bare", Node::container("main", SERVING));
        lab.ready(&lab.space, "web", 2);
    };
    lab.deploy(&lab.space, "web", 2, Node::container("main", SERVING));
    populate();
    lab.api.create(budget(&lab.space, "web", 1));
    let allowed = || lab.home.kubectl("get pdb/web --output=jsonpath={.status.disruptionsAllowed}");
    wait_equal(allowed, "1");

    let refusal = lab.app.preview("admin", lab.change("drain", "nodes", "node-1", json!({}))).unwrap_err();
    assert_eq!(refusal.remarks[0].message, format!("{}/bare has no controller to make it again", lab.space));
    let drain = lab.change("drain", "nodes", "node-1", json!({ "force": true }));
    let preview = lab.app.preview("admin", drain.clone()).unwrap();
    assert_eq!(
        (preview.confirm.as_deref(), preview.objects.len(), allowed(), lab.on_the_node().len()),
        (Some("node-1"), 4, "1".into(), 4)
    );

    let first = lab.app.commit(&preview).unwrap();
    wait_equal(|| lab.reaches(&first, ProgressState::Held, "A disruption budget holds up 1 pod").done, 2);
    let held =
        lab.app.record(&first).progress.unwrap().evictions.into_iter().find(|it| it.state == ProgressState::Held);
    assert!(held.unwrap().message.contains("The disruption budget web needs 1 healthy pods"));
    lab.app.run(lab.app.stop_connection(first.task.as_ref().unwrap()));
    lab.reaches(&first, ProgressState::Stopped, "stopped by hand");

    let again = lab.app.preview("admin", drain).unwrap();
    assert!(again.warnings.iter().any(|it| it.contains("will have to wait")), "{again:?}");
    let second = lab.app.commit(&again).unwrap();
    lab.app.run(lab.app.set_lock("admin", true)).unwrap();
    lab.reaches(&second, ProgressState::Held, "admin is locked");
    lab.home.kubectl("delete pdb/web");
    assert_eq!(lab.on_the_node(), ["agent", "web"]);
    lab.app.run(lab.app.set_lock("admin", false)).unwrap();
    lab.reaches(&second, ProgressState::Settled, "Drained");
    let ours = (lab.on_the_node(), lab.api.get("/api/v1/nodes/node-1")["spec"].take()["unschedulable"].take());

    lab.app.make("admin", lab.change("uncordon", "nodes", "node-1", json!({})));
    populate();
    lab.home.kubectl(preview.command.strip_prefix("kubectl ").unwrap());
    assert_eq!(ours, (lab.on_the_node(), json!(true)));
    assert_eq!(ours.0, ["agent"]);
}
