//! Each change is made to one object, and the kubectl command of its preview is run on a twin.

use super::*;

/// Without what differs between any two objects.
fn comparable(mut object: Json) -> Json {
    let metadata = object["metadata"].as_object_mut().unwrap();
    for field in ["namespace", "uid", "resourceVersion", "creationTimestamp", "managedFields", "deletionTimestamp"] {
        metadata.entry(field).and_modify(|value| *value = Json::Null);
    }
    let text = regex::Regex::new(r"[0-9a-f]{8}-[0-9a-f-]{27}|\d{4}-\d\d-\d\dT[\d:]{8}Z")
        .unwrap()
        .replace_all(&object.to_string(), "")
        .into_owned();
    serde_json::from_str(&text).unwrap()
}

impl Setup {
    fn with_twins(objects: impl Fn(&str) -> Vec<Json>) -> Self {
        let setup = Self::new();
        setup.cluster.api.create(namespace("twin"));
        setup.cluster.api.create(deployment("twin", "web", 2));
        setup.cluster.api.create(config_map("twin", "settings", json!({ "a": "1", "b": "1" })));
        for object in ["shop", "twin"].into_iter().flat_map(objects) {
            setup.cluster.api.create(object);
        }
        setup
    }

    /// Returns what the object then is, if it is still there.
    #[track_caller]
    fn both(&self, change: Json, path: &str) -> Option<Json> {
        let find = |path: &str| self.cluster.api.json("GET", path, None).ok();
        let input = change["text"].as_str().unwrap_or_default();
        let before = find(path);
        let preview = self.preview(change.clone()).unwrap();
        assert_eq!(find(path), before, "a preview has changed something");
        self.app.commit(&preview).unwrap();
        let no_wait = if change["action"] == "delete" { " --wait=false" } else { "" };
        self.shell(&(preview.command.replace("=shop", "=twin") + no_wait), input);
        let ours = find(path);
        let theirs = find(&path.replace("/shop/", "/twin/"));
        assert_eq!(ours.clone().map(comparable), theirs.map(comparable), "{}", preview.command);
        assert_ne!(ours, before, "{} has had no effect", preview.command);
        ours
    }
}

#[test]
fn a_workload_is_scaled_restarted_paused_and_given_an_image() {
    let setup = Setup::with_twins(|namespace| {
        let mut set = deployment(namespace, "db", 0);
        set["kind"] = "StatefulSet".into();
        set["spec"]["template"]["spec"]["initContainers"] = json!([{ "name": "init", "image": "init:1" }]);
        vec![set]
    });
    for replicas in [5, 0, 1] {
        assert_eq!(setup.both(scale(replicas), WEB).unwrap()["spec"]["replicas"], replicas);
    }
    for action in ["restart", "pause", "resume"] {
        setup.both(on(action, "deployments.apps", "web", json!({})), WEB);
    }
    setup.both(on("setImage", "deploy", "web", json!({ "images": { "app": "web:2" } })), WEB);
    let db = "/apis/apps/v1/namespaces/shop/statefulsets/db";
    setup.both(on("setImage", "sts", "db", json!({ "images": { "*": "db:2" } })), db);
    setup.both(on("scale", "sts", "db", json!({ "replicas": 3 })), db);
    setup.both(on("restart", "sts", "db", json!({})), db);
}

#[test]
fn an_edit_and_an_apply_equal_kubectls() {
    let setup = Setup::with_twins(|_| Vec::new());
    let original = setup.read("cm", "settings", false);
    let edited = setup.both(edit("cm", "settings", &original, &[("a: \"1\"", "s: \"$(x) '2'\"")]), SETTINGS);
    assert_eq!(edited.unwrap()["data"], json!({ "b": "1", "s": "$(x) '2'" }));

    let path = "/api/v1/namespaces/shop/configmaps/new";
    let manifest = |data| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: new}}\ndata: {data}\n");
    setup.both(apply(manifest("{a: x, b: x}")), path);
    assert_eq!(setup.both(apply(manifest("{a: z}")), path).unwrap()["data"], json!({ "a": "z" }));
    let mut forced = apply("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 9}");
    forced["force"] = true.into();
    assert_eq!(setup.both(forced, WEB).unwrap()["spec"]["replicas"], 9);
}

#[test]
fn a_delete_takes_the_cascade_and_the_grace_period() {
    let setup = Setup::with_twins(|namespace| {
        vec![
            deployment(namespace, "orphaned", 1),
            deployment(namespace, "first", 1),
            bare_pod(namespace, "slow"),
            bare_pod(namespace, "now"),
        ]
    });
    let deployment = |name: &str, cascade: &str| {
        setup
            .both(on("delete", "deploy", name, json!({ "cascade": cascade })), &WEB.replace("web", name))
            .map(|it| it["metadata"]["finalizers"].clone())
    };
    assert_eq!(deployment("web", "background"), None);
    assert_eq!(deployment("orphaned", "orphan"), Some(json!(["orphan"])));
    assert_eq!(deployment("first", "foreground"), Some(json!(["foregroundDeletion"])));
    let pod = |name: &str, seconds: u32| {
        setup.both(
            on("delete", "po", name, json!({ "gracePeriod": seconds })),
            &format!("/api/v1/namespaces/shop/pods/{name}"),
        )
    };
    assert_eq!(pod("slow", 77).unwrap()["metadata"]["deletionGracePeriodSeconds"], 77);
    assert_eq!(pod("now", 0), None);
}

#[test]
fn a_cron_job_is_run_suspended_and_resumed() {
    let setup = Setup::with_twins(|namespace| vec![cron_job(namespace, "nightly")]);
    let path = "/apis/batch/v1/namespaces/shop/cronjobs/nightly";
    assert_eq!(setup.both(on("suspend", "cj", "nightly", json!({})), path).unwrap()["spec"]["suspend"], true);
    setup.both(on("resume", "cj", "nightly", json!({})), path);
    setup.both(on("setImage", "cj", "nightly", json!({ "images": { "app": "nightly:2" } })), path);

    let preview = setup.preview(on("run", "cj", "nightly", json!({}))).unwrap();
    setup.app.commit(&preview).unwrap();
    setup.shell(&preview.command.replace("=shop", "=twin"), "");
    let jobs = |namespace| setup.get(&format!("/apis/batch/v1/namespaces/{namespace}/jobs"))["items"].take();
    assert_eq!(comparable(jobs("shop")[0].take()), comparable(jobs("twin")[0].take()));
    assert!(!preview.undoable && !preview.irreversible.is_empty());
}

#[test]
fn a_node_is_cordoned_and_uncordoned() {
    let setup = Setup::new();
    for name in ["ours", "theirs"] {
        setup.cluster.api.create(json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": name } }));
    }
    for (action, expected) in [("cordon", json!(true)), ("uncordon", Json::Null)] {
        let record = setup.make(on(action, "nodes", "ours", json!({})));
        setup.shell(&record.command.unwrap().replace("ours", "theirs"), "");
        let [ours, theirs] = ["ours", "theirs"].map(|name| setup.get(&format!("/api/v1/nodes/{name}"))["spec"].take());
        assert_eq!((&ours, &ours["unschedulable"]), (&theirs, &expected));
    }
}

#[test]
fn a_change_that_does_not_fit_its_object_names_the_cause() {
    let setup = Setup::new();
    setup.make(on("pause", "deploy", "web", json!({})));
    for (change, cause) in [
        (on("restart", "deploy", "web", json!({})), "Deployment shop/web is paused; resume it first"),
        (
            on("scale", "cm", "settings", json!({ "replicas": 1 })),
            "ConfigMap shop/settings is not of a kind that can be scaled",
        ),
        (on("cordon", "deploy", "web", json!({})), "Deployment shop/web is not of a kind that can be cordoned"),
        (
            on("setImage", "deploy", "web", json!({ "images": { "nope": "a" } })),
            "Deployment shop/web has no container nope",
        ),
        (on("delete", "deploy", "gone", json!({})), "Deployment shop/gone does not exist"),
        (on("delete", "deploy", "", json!({})), "\"\" is not a valid name"),
        (on("delete", "deploy", "web/../..", json!({})), "\"web/../..\" is not a valid name"),
        (on("delete", "things", "web", json!({})), "the cluster has no resource \"things\""),
        (scale(3_000_000_000), "3000000000 exceeds the largest number of replicas"),
    ] {
        assert_eq!(setup.preview(change).unwrap_err().message, cause);
    }
}

#[test]
fn a_custom_kind_is_scaled_while_its_replicas_are_unset() {
    let setup = Setup::with_twins(|_| Vec::new());
    let mut crd = backup_definition();
    crd["spec"]["versions"][0]["subresources"] =
        json!({ "scale": { "specReplicasPath": ".spec.copies", "statusReplicasPath": ".status.copies" } });
    setup.cluster.api.create(crd);
    for (name, replicas) in [("none", 0), ("some", 2)] {
        for namespace in ["shop", "twin"] {
            let path = format!("/apis/demo.invalid/v1/namespaces/{namespace}/backups");
            let backup = json!({ "apiVersion": "demo.invalid/v1", "kind": "Backup", "metadata": { "name": name } });
            eventually(|| setup.cluster.api.json("POST", &path, Some(&backup)));
        }
        let path = format!("/apis/demo.invalid/v1/namespaces/shop/backups/{name}");
        let scaled = setup.both(on("scale", "backups", name, json!({ "replicas": replicas })), &path);
        assert_eq!(scaled.unwrap()["spec"]["copies"], replicas);
    }
}
