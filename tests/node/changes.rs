//! Rollouts and drains, with the real controllers and the real kubelet.

use kubetend_core::*;
use kubetend_testkit::{
    workloads::{budget, namespace},
    *,
};

use crate::*;

const SERVING: &str = "trap exit TERM; sleep 100000 & wait";

impl NodeLease {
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
        let labels = json!({ "app": name });
        let metadata = json!({ "name": name, "namespace": self.space });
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
    let cluster = NodeLease::open();
    cluster.deploy(&cluster.space, "web", 2, Node::container("main", SERVING));
    let old = cluster.ready(&cluster.space, "web", 2);
    for (change, replicas) in [
        (cluster.change("restart", "deploy", "web", json!({})), 2),
        (cluster.change("scale", "deploy", "web", json!({ "replicas": 3 })), 3),
    ] {
        let record = cluster.app.make("admin", change);
        assert_eq!(record.progress.as_ref().unwrap().state, ProgressState::Running);
        assert_eq!(cluster.reaches(&record, ProgressState::Settled, "Rolled out").done, replicas);
        assert!(cluster.home.kubectl("rollout status deploy/web --watch=false").contains("successfully rolled out"));
    }
    assert!(cluster.ready(&cluster.space, "web", 3).iter().all(|pod| !old.contains(pod)));

    cluster.home.kubectl("patch deploy/web --patch={\"spec\":{\"progressDeadlineSeconds\":12}}");
    let broken = cluster.app.make(
        "admin",
        cluster.change("setImage", "deploy", "web", json!({ "images": { "main": "lab.invalid/none:1" } })),
    );
    let has_the_summarys_verdict = |progress: Progress, verdict| {
        assert_eq!(progress.verdict, Some(verdict));
        let question = json!({ "about": "summary", "context": "admin", "resource": "deployments.apps", "namespace": cluster.space, "name": "web" });
        cluster.app.answers(&cluster.app.ask(question), |it| it["verdict"].clone(), json!(verdict));
    };
    has_the_summarys_verdict(
        cluster.reaches(&broken, ProgressState::Held, "cannot pull lab.invalid/none:1"),
        Verdict::Degraded,
    );
    has_the_summarys_verdict(
        cluster.reaches(&broken, ProgressState::Failed, "timed out progressing"),
        Verdict::Degraded,
    );
    let undone = cluster.app.undo(&broken).unwrap();
    has_the_summarys_verdict(cluster.reaches(&undone, ProgressState::Settled, "Rolled out"), Verdict::Healthy);
    wait_equal(|| cluster.app.list_connections().iter().filter(|it| !it.is_watcher).count(), 0);
    assert!(cluster.app.history_text().contains("restart Deployment"), "{}", cluster.app.history_text());
}

#[test]
fn a_rollback_of_each_kind_equals_kubectls() {
    let cluster = NodeLease::open();
    for (kind, resource) in [("Deployment", "deploy"), ("StatefulSet", "sts"), ("DaemonSet", "ds")] {
        let [ours, theirs] = ["ours", "theirs"].map(|whose| format!("{resource}{whose}"));
        let revisions = |name: &str| {
            cluster
                .app
                .run(cluster.app.list_revisions("admin", ObjectRef::new(resource, &cluster.space, name)))
                .unwrap()
        };
        for name in [&ours, &theirs] {
            cluster.workload(kind, name);
            for number in 1..=3 {
                if number > 1 {
                    let note = json!({ "kubernetes.io/change-cause": format!("v{number}") });
                    let labels = json!({ "v": number.to_string() });
                    let patch = json!({ "metadata": { "annotations": note }, "spec": { "template": { "metadata": { "labels": labels } } } });
                    cluster.home.kubectl(&format!("patch {resource}/{name} --patch={patch}"));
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
            cluster.home.kubectl(&format!("get {resource}/{name} --output=jsonpath={shown}")).replace(name, "")
        };
        for (revision, flag, newest) in [(None, "--to-revision=0", 4), (Some(1), "--to-revision=1", 5)] {
            let before = state(&ours);
            let record =
                cluster.app.make("admin", cluster.change("rollback", resource, &ours, json!({ "revision": revision })));
            cluster.home.kubectl(&format!("rollout undo {resource}/{theirs} {flag}"));
            assert_eq!((state(&ours), state(&ours) == before), (state(&theirs), false));
            wait_equal(|| [&ours, &theirs].map(|name| revisions(name)[0].number), [newest; 2]);
            if revision.is_some() {
                cluster.reaches(&record, ProgressState::Settled, "Rolled out");
                cluster.app.undo(&record).unwrap();
                assert_eq!(state(&ours), before);
            }
        }
    }
}

#[test]
fn a_rollback_is_refused_if_the_template_has_changed_since_its_preview() {
    let cluster = NodeLease::open();
    cluster.workload("Deployment", "web");
    let revisions =
        || cluster.app.run(cluster.app.list_revisions("admin", ObjectRef::new("deploy", "", "web"))).unwrap();
    wait_equal(|| revisions().len(), 1);
    cluster.home.kubectl("set image deploy/web main=lab.invalid/none:1");
    wait_equal(|| revisions().len(), 2);
    let preview = cluster.app.preview("admin", cluster.change("rollback", "deploy", "web", json!({}))).unwrap();
    cluster.home.kubectl("set env deploy/web NEW=1");
    let error = cluster.app.commit(&preview).unwrap_err();
    assert!(error.message.starts_with("spec.template of Deployment"), "{error}");
    assert!(error.diff.unwrap().lines().any(|line| line.starts_with('-') && line.contains("name: NEW")));
}

#[test]
fn twenty_rollbacks_from_a_missed_deadline_are_reported_as_they_end() {
    let cluster = NodeLease::open();
    let names: Vec<_> = (0..5).map(|number| format!("web{number}")).collect();
    for name in &names {
        cluster.deploy(&cluster.space, name, 1, Node::container("main", SERVING));
        cluster
            .home
            .kubectl(&format!("patch deploy/{name} --patch={}", json!({ "spec": { "progressDeadlineSeconds": 8 } })));
    }
    let make_for_each = |action: &str, more: Json| -> Vec<_> {
        names
            .iter()
            .map(|name| cluster.app.make("admin", cluster.change(action, "deploy", name, more.clone())))
            .collect()
    };
    for round in 0..4 {
        for broken in make_for_each("setImage", json!({ "images": { "main": format!("lab.invalid/none:{round}") } })) {
            cluster.reaches(&broken, ProgressState::Failed, "timed out progressing");
        }
        for (name, rollback) in names.iter().zip(make_for_each("rollback", json!({}))) {
            wait_until("its end", || cluster.app.record(&rollback).task.is_none());
            assert_eq!(cluster.app.record(&rollback).progress.unwrap().message, "Rolled out");
            assert!(
                cluster.home.kubectl(&format!("rollout status deploy/{name} --watch=false")).contains("successfully")
            );
        }
    }
}

#[test]
fn the_controllers_delete_a_claim_exactly_when_its_name_was_asked_for() {
    let cluster = NodeLease::open();
    let app = &cluster.app;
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
    let count = |kind: &str, name: &str| {
        cluster.home.kubectl(&format!("get {kind} -l app={name} --output=name")).lines().count()
    };

    for policy in ["Retain", "Delete"] {
        for spelling in ["scale", "edit", "apply", "undo", "delete"] {
            let name = &format!("{spelling}-{}", policy.to_lowercase());
            app.make("admin", apply(stateful_set(name, 1, policy)));
            let growth = app.make("admin", apply(stateful_set(name, 2, policy)));
            wait_equal(|| [count("pvc", name), count("pods", name)], [2, 2]);
            // The controller makes a claim first, and gives it its owner afterwards.
            let owners = format!("get pvc -l app={name} --output=jsonpath={{..ownerReferences[*].kind}}");
            let expected = if policy == "Delete" { "StatefulSet StatefulSet" } else { "" };
            wait_equal(|| cluster.home.kubectl(&owners), expected);
            let original = app.run(app.read_object("admin", ObjectRef::new("sts", "", name), false)).unwrap().text;
            let edited = original.replacen("\n  replicas: 2", "\n  replicas: 1", 1);
            let change = match spelling {
                "apply" => apply(stateful_set(name, 1, policy)),
                "undo" => json!({ "action": "undo", "id": growth.id }),
                action => {
                    cluster.change(action, "sts", name, json!({ "replicas": 1, "original": original, "text": edited }))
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
    assert_eq!(cluster.home.kubectl("get pvc --output=name").matches("retain").count(), 10);
}

#[test]
fn a_namespace_is_applied_together_with_its_default_service_account() {
    let cluster = NodeLease::open();
    let name = format!("{}-new", cluster.space);
    let account = json!({
        "apiVersion": "v1", "kind": "ServiceAccount", "automountServiceAccountToken": false,
        "metadata": { "name": "default", "namespace": name },
    });
    let others = (0..20).map(|number| namespace(&format!("{name}-{number}")));
    let text: String =
        [namespace(&name)].into_iter().chain(others).chain([account]).map(|it| format!("{it}\n")).collect();
    cluster.app.make("admin", json!({ "action": "apply", "text": text }));
    let stored = cluster.api.get(&format!("/api/v1/namespaces/{name}/serviceaccounts/default"));
    assert_eq!(stored["automountServiceAccountToken"], false);
}

pub struct Uncordon<'a>(pub &'a NodeLease);

impl Drop for Uncordon<'_> {
    fn drop(&mut self) {
        self.0.api.patch("/api/v1/nodes/node-1", json!({ "spec": { "unschedulable": null } }));
    }
}

#[test]
fn a_drain_waits_for_a_budget_can_be_stopped_and_leaves_what_kubectls_leaves() {
    let cluster = NodeLease::open();
    let _uncordon = Uncordon(&cluster);
    wait_equal(|| cluster.on_the_node().len(), 0);
    cluster.workload("DaemonSet", "agent");
    let populate = || {
        cluster.run(&cluster.space, "bare", Node::container("main", SERVING));
        cluster.ready(&cluster.space, "web", 2);
    };
    cluster.deploy(&cluster.space, "web", 2, Node::container("main", SERVING));
    populate();
    cluster.api.create(budget(&cluster.space, "web", 1));
    let allowed = || cluster.home.kubectl("get pdb/web --output=jsonpath={.status.disruptionsAllowed}");
    wait_equal(allowed, "1");

    let refusal = cluster.app.preview("admin", cluster.change("drain", "nodes", "node-1", json!({}))).unwrap_err();
    assert_eq!(refusal.remarks[0].message, format!("{}/bare has no controller to recreate it", cluster.space));
    let drain = cluster.change("drain", "nodes", "node-1", json!({ "force": true }));
    let preview = cluster.app.preview("admin", drain.clone()).unwrap();
    assert_eq!(
        (preview.confirm.as_deref(), preview.objects.len(), allowed(), cluster.on_the_node().len()),
        (Some("node-1"), 4, "1".into(), 4)
    );

    let first = cluster.app.commit(&preview).unwrap();
    wait_equal(
        || cluster.reaches(&first, ProgressState::Held, "A PodDisruptionBudget blocks the eviction of 1 pod").done,
        2,
    );
    let held =
        cluster.app.record(&first).progress.unwrap().evictions.into_iter().find(|it| it.state == ProgressState::Held);
    assert!(held.unwrap().message.contains("The disruption budget web needs 1 healthy pods"));
    cluster.app.run(cluster.app.stop_connection(first.task.as_ref().unwrap()));
    cluster.reaches(&first, ProgressState::Stopped, "stopped by hand");

    let again = cluster.app.preview("admin", drain).unwrap();
    assert!(again.warnings.iter().any(|it| it.contains("will have to wait")), "{again:?}");
    let second = cluster.app.commit(&again).unwrap();
    cluster.app.run(cluster.app.set_lock("admin", true)).unwrap();
    cluster.reaches(&second, ProgressState::Held, "admin is locked");
    cluster.home.kubectl("delete pdb/web");
    assert_eq!(cluster.on_the_node(), ["agent", "web"]);
    cluster.app.run(cluster.app.set_lock("admin", false)).unwrap();
    cluster.reaches(&second, ProgressState::Settled, "Drained");
    let ours = (cluster.on_the_node(), cluster.api.get("/api/v1/nodes/node-1")["spec"].take()["unschedulable"].take());

    cluster.app.make("admin", cluster.change("uncordon", "nodes", "node-1", json!({})));
    populate();
    cluster.home.kubectl(preview.command.strip_prefix("kubectl ").unwrap());
    assert_eq!(ours, (cluster.on_the_node(), json!(true)));
    assert_eq!(ours.0, ["agent"]);
}
