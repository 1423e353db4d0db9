//! Pods that really fail, and releases that Helm really installed.

use kubetend_testkit::*;

use crate::{app::*, *};

#[test]
fn problems_names_why_each_pod_really_fails_and_nothing_of_one_that_is_well() {
    let cluster = NodeLease::open();
    let insight = cluster
        .app
        .ask(json!({ "about": "problems", "sources": [{ "context": "admin", "namespace": cluster.space }] }));
    cluster.deploy_web(&cluster.space, 1);
    cluster.create_pod(
        &cluster.space,
        "done",
        json!({ "restartPolicy": "Never", "containers": [Node::container("main", "true")] }),
    );
    cluster.app.answers(&insight, |it| (causes(it), it["checked"].clone()), (Vec::new(), json!(5)));

    for (name, script, more) in [
        ("crash", "exit 3", json!({})),
        (
            "oom",
            "exec dd if=/dev/zero of=/dev/null bs=200M",
            json!({ "resources": { "limits": { "memory": "32Mi" } } }),
        ),
        ("image", IDLE, json!({ "image": "lab.invalid/none:1" })),
        ("config", IDLE, json!({ "envFrom": [{ "configMapRef": { "name": "absent" } }] })),
        ("probe", IDLE, json!({ "readinessProbe": { "exec": { "command": ["false"] }, "periodSeconds": 1 } })),
        ("room", IDLE, json!({ "resources": { "requests": { "cpu": "900" } } })),
    ] {
        let mut container = Node::container("main", script);
        let mut deployment = workloads::deployment(&cluster.space, name, 1);
        container.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        deployment["spec"]["template"]["spec"] =
            json!({ "containers": [container], "terminationGracePeriodSeconds": 1 });
        cluster.api.create(deployment);
    }
    let frame = cluster.app.answers(
        &insight,
        causes,
        [
            "config: lacks its configuration",
            "config: needs the ConfigMap absent, which does not exist",
            "crash: exited with code 3",
            "image: cannot pull lab.invalid/none:1",
            "oom: was OOMKilled at its 32Mi limit",
            "probe: fails its readiness probe",
            "room: cannot be scheduled",
        ],
    );
    assert!(
        items(&frame["answer"]["groups"]).iter().all(|it| it["kind"] == "Deployment")
            && frame.to_string().contains("Insufficient cpu")
    );
}

#[test]
fn releases_of_helm_3_and_4_are_read_as_helm_reads_them() {
    let cluster = NodeLease::open();
    cluster.home.write("chart/Chart.yaml", "apiVersion: v2\nname: note\nversion: 1.2.3\nappVersion: '7'\n");
    cluster.home.write(
        "chart/templates/note.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  word: {{ .Values.word }}\n",
    );
    for major in [3, 4] {
        let name = format!("by-{major}");
        let run_helm = cluster.helm(major);
        let helm = |line: String| run_helm(&line);
        helm(format!("install {name} ./chart --set=word=first-secret"));
        helm(format!("upgrade {name} ./chart --set=word=second-secret"));

        let theirs: Json = serde_json::from_str(&helm(format!("history {name} --output=json"))).unwrap();
        let theirs: Json = items(&theirs)
            .iter()
            .rev()
            .map(|it| json!([it["revision"], it["status"], it["chart"], it["app_version"], it["description"]]))
            .collect();
        let line = |it: &Json| {
            json!([
                it["revision"],
                it["status"],
                format!("{}-{}", text(&it["chart"]), text(&it["version"])),
                it["appVersion"],
                it["description"]
            ])
        };
        let release = |reveal| {
            cluster.app.ask(json!({ "about": "release", "context": "admin", "namespace": cluster.space, "name": name, "reveal": reveal }))
        };
        let history = cluster.app.answers(
            &release(None),
            |it| items(&it["history"]).iter().map(line).collect::<Json>(),
            theirs.clone(),
        );
        let all = cluster
            .app
            .ask(json!({ "about": "releases", "sources": [{ "context": "admin", "namespace": cluster.space }] }));
        let all = cluster.app.answers(&all, |it| line(&it["releases"][major - 3]), theirs[0].clone());
        assert!(!format!("{history}{all}").contains("-secret"));

        let content =
            cluster.app.answers(&release(Some([2, 1])), |it| it["content"].is_object(), true)["answer"]["content"]
                .take();
        assert_eq!(text(&content["values"]), helm(format!("get values {name} --output=yaml")));
        assert_eq!(text(&content["manifest"]).trim(), helm(format!("get manifest {name}")).trim());
        assert!(
            text(&content["manifestDiff"]).contains("-  word: first-secret\n+  word: second-secret\n"),
            "{content}"
        );
    }
}
