//! Insights on what real controllers and Helm have made.

use kubetend_core::CancellationToken;
use kubetend_testkit::*;

use crate::{app::*, changes::Uncordon, *};

#[test]
fn a_healthy_cluster_has_no_problem_through_a_rollout_a_scale_a_job_and_a_drain() {
    let cluster = NodeLease::open();
    let (app, space) = (&cluster.app, &cluster.space);
    let insight = app.ask(json!({ "about": "problems", "sources": [{ "context": "admin", "namespace": space }] }));
    app.answers(&insight, |it| (causes(it), it["checked"].clone()), (Vec::new(), json!(1)));
    let summary = app.ask(json!({ "about": "summary", "context": "admin", "resource": "deployments.apps", "namespace": space, "name": "web" }));
    let work = || {
        cluster.deploy_web(space, 2);
        cluster.api.create(workloads::budget(space, "web", 0));
        app.answers(&summary, |it| it["verdict"].clone(), "Healthy");
        cluster.roll(space, 2);
        cluster.home.kubectl("scale deploy/web --replicas=3");
        cluster.ready(space, "web", 3);
        cluster.home.kubectl(&format!("create job once --image={} -- sleep 1", Node::BUSYBOX));
        cluster.home.kubectl("wait job/once --for=condition=Complete --timeout=70s");
        let _uncordon = Uncordon(&cluster);
        cluster.home.kubectl("drain node-1 --force --ignore-daemonsets --delete-emptydir-data --timeout=70s");
        app.answers(&summary, |it| it["verdict"].clone(), "Progressing");
        cluster.home.kubectl("uncordon node-1");
        app.answers(&summary, |it| it["verdict"].clone(), "Healthy");
    };
    let stop = CancellationToken::new();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while let Some(frame) = app.run(stop.run_until_cancelled(insight.next())) {
                assert_eq!(causes(&json!(frame.answer)), [""; 0], "{}", json!(frame.answer));
            }
        });
        let _stop_watching = stop.drop_guard_ref();
        work();
    });
}

#[test]
fn a_nodes_requests_are_those_of_kubectl_describe() {
    let cluster = NodeLease::open();
    let handler = json!({ "apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": { "name": cluster.space }, "handler": "runc", "overhead": { "podFixed": { "cpu": "11m", "memory": "7Mi" } } });
    cluster.api.create(handler);
    let container = |name: &str, cpu: &str, memory: &str| {
        let mut container = Node::container(name, if name == "init" { "true" } else { IDLE });
        container["resources"] = json!({ "requests": { "cpu": cpu, "memory": memory } });
        if name == "sidecar" {
            container["restartPolicy"] = "Always".into();
        }
        container
    };
    let main = [container("main", "20m", "30Mi")];
    for (name, spec) in [
        ("plain", json!({ "containers": [container("main", "0.013", "17Mi"), container("more", "5m", "1024Ki")] })),
        ("init", json!({ "initContainers": [container("init", "170m", "10Mi")], "containers": main })),
        (
            "sidecar",
            json!({ "initContainers": [container("sidecar", "40m", "50Mi"), container("init", "70m", "5Mi")], "containers": main }),
        ),
        ("overhead", json!({ "runtimeClassName": cluster.space, "containers": main })),
        ("finished", json!({ "restartPolicy": "Never", "containers": [container("init", "300m", "200Mi")] })),
    ] {
        cluster.create_pod(&cluster.space, name, spec);
    }
    cluster.home.kubectl("wait pod/finished --for=jsonpath={.status.phase}=Succeeded --timeout=70s");
    let by_kubectl = || {
        let description = cluster.home.kubectl("describe node node-1");
        let (_, allocated) = description.split_once("Allocated resources:").unwrap();
        let request =
            |resource| allocated.lines().find_map(|line| line.trim().strip_prefix(resource)?.split_whitespace().next());
        ["cpu ", "memory "].map(|resource| format!("{} requested", request(resource).unwrap()))
    };
    // The pods of earlier tests are gone once the sums are those of these pods alone.
    wait_equal(by_kubectl, ["329m requested", "165Mi requested"]);
    let summary = cluster
        .app
        .ask(json!({ "about": "summary", "context": "admin", "resource": "nodes", "namespace": "", "name": "node-1" }));
    let requests = |it: &Json| {
        items(&it["gauges"])
            .iter()
            .map(|it| text(&it["text"]).split(" · ").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    cluster.app.answers(&summary, requests, by_kubectl());

    // The scheduler counts a pod's own requests. kubectl 1.34 does not: kubernetes/kubectl#1807.
    let own_requests = json!({ "resources": { "requests": { "cpu": "130m", "memory": "90Mi" } }, "containers": main });
    cluster.create_pod(&cluster.space, "pod-level", own_requests);
    cluster.app.answers(&summary, requests, ["459m requested", "255Mi requested"]);
}

#[test]
fn drift_finds_no_difference_between_two_equal_installs_of_helms_own_chart() {
    let cluster = NodeLease::open();
    let helm = cluster.helm(4);
    helm("create chart");
    let other = format!("{}-other", cluster.space);
    let values = "image.repository=lab.invalid/bare,image.tag=1,service.type=NodePort,ingress.enabled=true,autoscaling.enabled=true";
    for namespace in [&cluster.space, &other] {
        helm(&format!("install shop ./chart --namespace={namespace} --create-namespace --set={values}"));
    }
    cluster.home.kubectl("config set-context other --cluster=admin --user=admin");
    wait_until("the context", || cluster.app.list_contexts().contexts.iter().any(|it| it.id == "other"));
    let sameness = |resource: &str, expected: &str| {
        let sources =
            json!([{ "context": "admin", "namespace": cluster.space }, { "context": "other", "namespace": other }]);
        let drift = cluster.app.ask(json!({ "about": "drift", "resource": resource, "sources": sources }));
        let of_release = |it: &Json| {
            items(&it["rows"])
                .iter()
                .find(|row| row["name"] == "shop-chart")
                .map(|row| json!([row["sameness"], row["aspects"]]))
        };
        cluster.app.answers(
            &drift,
            |it| of_release(it).map(|row| if row[0] == expected { json!(true) } else { row }),
            Some(json!(true)),
        );
    };
    for resource in ["deployments", "services", "serviceaccounts", "ingresses", "horizontalpodautoscalers"] {
        sameness(resource, "same");
    }
    helm(&format!("upgrade shop ./chart --namespace={other} --set={values},service.port=81"));
    sameness("services", "different");
    cluster.api.delete(&format!("/api/v1/namespaces/{other}"));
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
