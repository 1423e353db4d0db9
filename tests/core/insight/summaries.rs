use super::*;

/// `Pods / web-1: ready`, for each fact. One that leads somewhere ends in `>`.
fn facts(answer: &Json) -> Vec<String> {
    let line = |chapter: &Json, it: &Json| {
        format!(
            "{} / {}: {}{}",
            text(&chapter["title"]),
            text(&it["name"]),
            text(&it["value"]),
            if it["link"].is_object() { " >" } else { "" }
        )
    };
    let health = format!("{}: {}", text(&answer["health"]["tone"]), text(&answer["health"]["value"]));
    items(&answer["chapters"])
        .iter()
        .flat_map(|chapter| items(&chapter["facts"]).iter().map(|it| line(chapter, it)))
        .chain([health])
        .collect()
}

#[track_caller]
fn says(app: &App, resource: &str, namespace: &str, name: &str, expected: &[&str]) -> Json {
    let lacking = |answer: &Json| {
        let facts = facts(answer);
        expected.iter().find(|line| !facts.iter().any(|fact| fact == *line)).map(|line| (line.to_string(), facts))
    };
    app.answers(&app.ask(about("summary", resource, namespace, name)), lacking, None)
}

#[test]
fn an_app_is_told_from_each_of_its_parts_and_they_lead_to_each_other() {
    let cluster = Cluster::start();
    let (api, (_home, app)) = (&cluster.api, open(&cluster));
    let _kubelet = Kubelet::start(api);
    app_with(api, "web", [Health::Running, Health::Crashing], |spec| {
        limited(spec);
        spec["volumes"] = json!([{ "name": "data", "persistentVolumeClaim": { "claimName": "data" } }]);
        let container = &mut spec["containers"][0];
        container["env"] = json!([{ "name": "A", "value": "1" }, { "name": "B", "valueFrom": { "configMapKeyRef": { "name": "settings", "key": "b" } } }]);
        container["volumeMounts"] = json!([{ "name": "data", "mountPath": "/data", "readOnly": true }]);
        container["readinessProbe"] = json!({ "httpGet": { "path": "/ready", "port": 8080 } });
        container["livenessProbe"] = json!({ "exec": { "command": ["check", "a, b"] } });
    });
    let [well, dying] = [0, 1].map(|number| pod_name("web", number));
    let endpoint = |pod: &str, ready| json!({ "addresses": [format!("10.0.0.{}", 1 + u8::from(ready))], "conditions": { "ready": ready }, "targetRef": { "name": pod } });
    let slice = json!({ "metadata": { "labels": { "kubernetes.io/service-name": "web" } }, "addressType": "IPv4", "endpoints": [endpoint(&well, true), endpoint(&dying, false)] });
    let claim = json!({ "spec": { "accessModes": ["ReadWriteOnce"], "volumeName": "disk", "resources": { "requests": { "storage": "1Gi" } } }, "status": { "phase": "Bound", "capacity": { "storage": "2Gi" } } });
    let scaler = json!({ "spec": { "maxReplicas": 5, "scaleTargetRef": { "apiVersion": "apps/v1", "kind": "Deployment", "name": "web" } } });
    for object in [
        service("shop", "web"),
        ingress("shop", "front", &["web", "nowhere"]),
        config_map("shop", "settings", json!({ "b": "2" })),
        in_shop("discovery.k8s.io/v1", "EndpointSlice", "web-1", slice),
        in_shop("v1", "PersistentVolumeClaim", "data", claim),
        in_shop("autoscaling/v1", "HorizontalPodAutoscaler", "web", scaler),
    ] {
        api.create(object);
    }
    let warning =
        api.create(event(&api.get(&format!("/api/v1/namespaces/shop/pods/{dying}")), "Warning", "BackOff", "again"));

    let frame = says(
        &app,
        "deployments.apps",
        "shop",
        "web",
        &[
            &format!("bad: 1 of 2 pods ready\nPod {dying} was OOMKilled at its 256Mi limit"),
            &format!("Pods / {well}: ready >"),
            " / Autoscaler: web, 1 to 5 replicas >",
            "Container app / Image: images.invalid/web:1.42.0",
            "Container app / Requests: cpu 100m, memory 128Mi",
            "Container app / Environment: A=1\nB from ConfigMap settings, key b",
            "Container app / Liveness: exec check 'a, b'\ntimeout=1s period=10s #success=1 #failure=3",
            "Container app / Readiness: http-get http://:8080/ready\ntimeout=1s period=10s #success=1 #failure=3",
            "Container app / Mounts: /data from data (ro)",
            "References / ConfigMap: settings >",
            "References / Claim: data >",
        ],
    );
    let lane: Vec<Vec<_>> = items(&frame["answer"]["map"][0])
        .iter()
        .map(|level| items(level).iter().map(|it| text(&it["tone"])).collect())
        .collect();
    assert_eq!(lane, [vec!["plain"], vec!["warning"], vec!["warning"], vec!["bad", "good"]]);
    says(
        &app,
        "pods",
        "shop",
        &dying,
        &[
            "bad: Was OOMKilled at its 256Mi limit",
            " / Node: worker-2 >",
            "Container app / Last state: Terminated: OOMKilled (memory limit 256Mi), exit code 137",
            "Container app / Restart count: 7",
        ],
    );
    says(
        &app,
        "services",
        "shop",
        "web",
        &[
            &format!("warning: 1 of 2 endpoints ready\nPod {dying} was OOMKilled at its 256Mi limit"),
            "Endpoints / 10.0.0.1: not ready >",
            " / Ports: 80/TCP → 8080",
        ],
    );
    says(
        &app,
        "ingresses.networking.k8s.io",
        "shop",
        "front",
        &[
            "bad: Needs the Service nowhere, which does not exist",
            "References / Service: web >",
            "Rules / front.invalid: /web → web:80\n/nowhere → nowhere:80",
        ],
    );
    says(&app, "configmaps", "shop", "settings", &["plain: 1 key, used by 1 object", "Used by / web: 1 of 2 ready >"]);
    says(
        &app,
        "persistentvolumeclaims",
        "shop",
        "data",
        &["good: Bound, with a capacity of 2Gi", " / Volume: disk >", &format!("Used by / {well}: ready >")],
    );
    says(
        &app,
        "horizontalpodautoscalers.autoscaling",
        "shop",
        "web",
        &[" / Reference: Deployment web >", "Metrics / cpu: unknown (target: 80% of the request)"],
    );
    says(
        &app,
        "events",
        "shop",
        text(&warning["metadata"]["name"]),
        &["warning: BackOff: again", &format!(" / Object: Pod {dying} >")],
    );
    let node =
        says(&app, "nodes", "", "worker-1", &["good: Ready, with 1 pod (max 110)", &format!("Pods / {well}: ready >")]);
    assert_eq!(node["answer"]["gauges"][0]["text"], "100m requested · 4000m allocatable");

    let insight = app.ask(about("summary", "deployments.apps", "shop", "web"));
    app.answers(&insight, |it| it["health"]["tone"].clone(), "bad");
    api.delete("/apis/apps/v1/namespaces/shop/deployments/web");
    let gone = app.answers(&insight, |it| it["isGone"].clone(), true);
    assert!(
        facts(&gone["answer"]).iter().any(|it| it.contains("web:1.42.0"))
            && !facts(&gone["answer"]).iter().any(|it| it.starts_with("Pods"))
    );
}

#[test]
fn a_stateful_set_a_daemon_set_and_their_volumes_say_how_they_are_doing() {
    let cluster = Cluster::start();
    let (api, (_home, app)) = (&cluster.api, open(&cluster));
    let mut set = deployment("shop", "db", 2);
    let mut agent = deployment("shop", "agent", 0);
    let claim = json!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "5Gi" } } });
    set["spec"]["volumeClaimTemplates"] = json!([{ "metadata": { "name": "data" }, "spec": claim }]);
    set["spec"]["updateStrategy"] = json!({ "type": "RollingUpdate", "rollingUpdate": { "partition": 1 } });
    (set["kind"], set["status"]) =
        ("StatefulSet".into(), json!({ "replicas": 2, "updatedReplicas": 2, "readyReplicas": 1 }));
    agent["spec"].as_object_mut().unwrap().remove("replicas");
    (agent["kind"], agent["status"]) =
        ("DaemonSet".into(), json!({ "desiredNumberScheduled": 3, "updatedNumberScheduled": 3, "numberReady": 0 }));
    let volume = json!({
        "apiVersion": "v1", "kind": "PersistentVolume", "metadata": { "name": "disk" }, "status": { "phase": "Released" },
        "spec": {
            "capacity": { "storage": "5Gi" }, "accessModes": ["ReadWriteOnce"], "storageClassName": "fast",
            "claimRef": { "namespace": "shop", "name": "data-db-0" }, "nfs": { "server": "files.invalid", "path": "/db" },
        },
    });
    for object in [set, agent, volume] {
        api.create(object);
    }
    for (kind, app, number, health) in [
        ("StatefulSet", "db", 0, Health::Running),
        ("StatefulSet", "db", 1, Health::Crashing),
        ("DaemonSet", "agent", 2, Health::NoImage),
    ] {
        let mut pod = pod("shop", app, number, health);
        pod["metadata"]["ownerReferences"] = owner("apps/v1", kind, app);
        api.create(pod);
    }

    let expected = [
        &format!("bad: 1 of 2 pods ready\nPod {} was OOMKilled, and has no memory limit", pod_name("db", 1)),
        " / Replicas: 2 desired · 1 ready · 2 updated · 0 available · 2 total",
        " / Strategy: RollingUpdate, partition 1",
        " / Volume claims: data, 5Gi, ReadWriteOnce",
        &format!("Pods / {}: ready >", pod_name("db", 0)),
        "Container app / Image: images.invalid/db:1.42.0",
    ];
    says(&app, "statefulsets.apps", "shop", "db", &expected);
    let expected = [
        &format!("bad: 0 of 3 pods ready\nPod {} cannot pull images.invalid/agent:1.42.0", pod_name("agent", 2)),
        " / Replicas: 3 desired · 0 ready · 3 updated · 0 available · 0 total",
        " / Selector: app=agent",
    ];
    says(&app, "daemonsets.apps", "shop", "agent", &expected);
    let expected = [
        "warning: Released: its claim was deleted, and it has not been reclaimed",
        " / Claim: PersistentVolumeClaim data-db-0 >",
        " / Capacity: 5Gi",
        " / Reclaim policy: Retain",
        " / StorageClass: fast >",
        "Source: nfs / server: files.invalid",
    ];
    says(&app, "persistentvolumes", "", "disk", &expected);
}

#[test]
fn a_cron_job_is_told_by_its_last_job_and_leads_to_it() {
    let cluster = Cluster::start();
    let (api, (_home, app)) = (&cluster.api, open(&cluster));
    let mut nightly = owner("batch/v1", "CronJob", "nightly");
    nightly[0]["uid"] = api.create(cron_job("shop", "nightly"))["metadata"]["uid"].take();
    says(&app, "cronjobs.batch", "shop", "nightly", &["plain: No Job has finished yet", " / Schedule: 0 3 * * *"]);

    api.create(job("nightly-1", &nightly, true));
    api.create(job("once", &Json::Null, false));
    let expected = ["bad: The last Job, nightly-1, has failed", "Jobs / nightly-1: has failed >"];
    says(&app, "cronjobs.batch", "shop", "nightly", &expected);
    let expected =
        ["bad: Failed: Why", " / Backoff limit: 6", "Container app / Image: images.invalid/nightly-1:1.42.0"];
    says(&app, "jobs.batch", "shop", "nightly-1", &expected);
    says(&app, "jobs.batch", "shop", "once", &["done: Completed"]);

    api.patch("/apis/batch/v1/namespaces/shop/cronjobs/nightly", json!({ "spec": { "suspend": true } }));
    says(&app, "cronjobs.batch", "shop", "nightly", &["done: No Jobs are scheduled until it is resumed"]);
}

#[test]
fn a_route_leads_to_its_services_and_stands_above_them_on_the_map() {
    const ROUTES: &str = "httproutes.gateway.networking.k8s.io";
    let cluster = Cluster::start();
    let (api, (_home, app)) = (&cluster.api, open(&cluster));
    let mut definition = backup_definition();
    definition["metadata"] = json!({ "name": ROUTES, "annotations": { "api-approved.kubernetes.io": "unapproved" } });
    definition["spec"]["group"] = "gateway.networking.k8s.io".into();
    definition["spec"]["names"] = json!({ "plural": "httproutes", "kind": "HTTPRoute" });
    api.create(definition);
    eventually(|| api.json("GET", "/apis/gateway.networking.k8s.io/v1/httproutes", None));
    app_with(api, "web", [Health::Running; 2], |_| {});
    api.create(service("shop", "web"));
    let backends = json!([{ "name": "web", "port": 80, "weight": 9 }, { "name": "canary", "port": 80, "weight": 1 }]);
    let spec = json!({
        "hostnames": ["shop.invalid"], "parentRefs": [{ "name": "edge", "namespace": "gateways" }],
        "rules": [{ "matches": [{ "path": { "value": "/cart" } }], "backendRefs": backends }],
    });
    api.create(in_shop("gateway.networking.k8s.io/v1", "HTTPRoute", "front", json!({ "spec": spec })));

    let expected = [
        "bad: Needs the Service canary, which does not exist",
        " / Hostnames: shop.invalid",
        " / Gateway: edge >",
        "Rules / /cart: web:80, weight 9\ncanary:80, weight 1",
        "References / Service: web >",
    ];
    says(&app, ROUTES, "shop", "front", &expected);
    let problems = app.ask(json!({ "about": "problems", "sources": shop() }));
    app.answers(&problems, causes, ["front: needs the Service canary, which does not exist"]);
    let workload = app.ask(about("summary", "deployments.apps", "shop", "web"));
    app.answers(&workload, |it| it["map"][0][0][0]["link"]["resource"].clone(), ROUTES);
}

#[test]
fn roles_say_who_may_do_what_and_a_secret_when_its_certificate_ends() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    let rule =
        "Rules / pods, pods/log, events, services, configmaps, deployments, replicasets (apps): get, list, watch";
    says(&app, "roles.rbac.authorization.k8s.io", "shop", "developer", &[rule, "Bound to / User developer: in shop >"]);
    says(
        &app,
        "rolebindings.rbac.authorization.k8s.io",
        "shop",
        "developer",
        &[rule, "plain: Grants the Role developer to 1 subject in shop"],
    );

    let values = json!({ "tls.crt": include_str!("../expired.crt"), "tls.key": "the-private-key" });
    cluster.api.create(in_shop("v1", "Secret", "tls", json!({ "stringData": values })));
    let insight = app.ask(about("summary", "secrets", "shop", "tls"));
    let frame = app
        .answers(&insight, |it| text(&it["health"]["value"]).starts_with("The certificate tls.crt expired"), true)
        .to_string();
    assert!(frame.contains("Issuer") && !frame.contains("private-key") && !frame.contains("dGhlLXBy"), "{frame}");

    let described = home.kubectl("describe secret tls -n shop");
    let size_of =
        |key| described.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse::<u64>().ok());
    let sizes = json!({ "tls.crt": size_of("tls.crt:").unwrap(), "tls.key": size_of("tls.key:").unwrap() });
    app.answers(&app.ask(about("summary", "secrets", "shop", "tls")), |it| it["valueSizes"].clone(), sizes);
    let question = serde_json::from_value(about("summary", "secrets", "shop", "tls")).unwrap();
    let hidden = app.without_reveal().open_insight(question, &[], "test").unwrap();
    app.answers(&hidden, |it| (it["verdict"].clone(), it["valueSizes"].clone()), (json!("Degraded"), json!({})));
}

#[test]
fn every_kind_that_a_new_cluster_has_is_summed_up_and_so_is_an_odd_one() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    create_backups(&cluster.api, &[("odd", "x", "y")]);
    let odd = json!({ "spec": { "copies": 9007199254740993_i64, "selector": 7, "template": [] }, "status": { "conditions": [7, { "type": [] }], "parents": "x" } });
    cluster.api.patch("/apis/demo.invalid/v1/namespaces/shop/backups/odd", odd);
    says(&app, "backups.demo.invalid", "shop", "odd", &["plain: Reports no health status"]);
    let kinds = home.kubectl("api-resources --verbs=list,watch --output=name").lines().collect::<Vec<_>>().join(",");
    let all: Json =
        serde_json::from_str(&home.kubectl(&format!("get {kinds} --all-namespaces --output=json"))).unwrap();
    let served = app.run(app.list_kinds("lab", false)).unwrap().kinds;
    let mut seen = std::collections::HashSet::new();
    for object in items(&all["items"]).iter().filter(|it| seen.insert(text(&it["kind"]).to_owned())) {
        let kind = served.iter().find(|it| object["kind"] == *it.kind).unwrap();
        let metadata = &object["metadata"];
        for question in ["summary", "history"] {
            let insight =
                app.ask(about(question, &kind.resource, text(&metadata["namespace"]), text(&metadata["name"])));
            app.answers(&insight, |it| it["chapters"][0].is_object() || it["moments"][0].is_object(), true);
        }
    }
    assert!(seen.len() > 12, "{seen:?}");
}
