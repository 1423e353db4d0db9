//! kubectl, and Kubetend's own apply, go on working after a change. Helm is tested on the real node.

use super::*;

const APP: &str = "/apis/apps/v1/namespaces/shop/deployments/app";

fn release(number: usize) -> Json {
    let mut release = deployment("shop", "app", number);
    release["spec"]["template"]["spec"]["containers"][0]["image"] = format!("app:{number}").into();
    release
}

impl Setup {
    /// Makes each kind of change, with and without its undo, and has `deploy` bring the next release after each.
    fn changes_between_releases(&self, deploy: impl Fn(&Json)) {
        let changes: [&dyn Fn(usize) -> Json; 5] = [
            &|_| on("setImage", "deploy", "app", json!({ "images": { "app": "hotfix:1" } })),
            &|_| on("scale", "deploy", "app", json!({ "replicas": 0 })),
            &|number| {
                edit(
                    "deploy",
                    "app",
                    &self.read("deploy", "app", false),
                    &[(&format!("image: app:{number}"), "image: edited:1")],
                )
            },
            &|_| force(apply(release(99))),
            &|_| on("delete", "deploy", "app", json!({})),
        ];
        let mut number = 1;
        deploy(&release(number));
        for (change, is_undone) in changes.iter().flat_map(|change| [(change, true), (change, false)]) {
            let record = self.make(change(number));
            if is_undone {
                self.app.undo(&record).unwrap();
            }
            number += 1;
            deploy(&release(number));
            let spec = self.get(APP)["spec"].take();
            let deployed = json!([spec["replicas"], spec["template"]["spec"]["containers"][0]["image"]]);
            assert_eq!(deployed, json!([number, format!("app:{number}")]), "after {}", record.summary);
        }
    }
}

#[test]
fn kubectl_apply_goes_on_working() {
    for command in ["kubectl apply -f -", "kubectl apply --server-side -f -"] {
        let setup = Setup::new();
        setup.changes_between_releases(|release| drop(setup.shell(command, &release.to_string())));
    }
}

const REPLACEABLE: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: app
          image: app:1
          ports: [{name: http, containerPort: 80}]
          env: [{name: ZONE, value: east}]
          readinessProbe: {tcpSocket: {port: 8080}}
";

#[test]
fn every_kind_of_apply_works_after_a_field_is_replaced() {
    let appliers: [&dyn Fn(&Setup); 3] = [
        &|setup| drop(setup.shell("kubectl apply -f -", REPLACEABLE)),
        &|setup| drop(setup.shell("kubectl apply --server-side -f -", REPLACEABLE)),
        &|setup| drop(setup.make(json!({ "action": "apply", "text": REPLACEABLE }))),
    ];
    for deploy in appliers {
        let setup = Setup::new();
        deploy(&setup);
        let deployed = setup.get(APP)["spec"].take();
        for replacement in [
            ("containerPort: 80", "containerPort: 81"),
            ("value: east", "valueFrom: {fieldRef: {fieldPath: spec.nodeName}}"),
            ("tcpSocket:", "httpGet:"),
        ] {
            for is_undone in [false, true] {
                let record = setup.make(edit("deploy", "app", &setup.read("deploy", "app", false), &[replacement]));
                assert_ne!(setup.get(APP)["spec"], deployed);
                if is_undone {
                    setup.app.undo(&record).unwrap();
                }
                deploy(&setup);
                assert_eq!(setup.get(APP)["spec"], deployed, "after {replacement:?}");
            }
        }
        // One change removes the field, and another adds its replacement.
        let with_port = |number| {
            format!(
                "        ports:\n        - containerPort: {number}\n          name: http\n          protocol: TCP\n"
            )
        };
        let (old, new) = (with_port(80), with_port(81) + "        resources:");
        for step in [(&*old, ""), ("        resources:", &*new)] {
            setup.make(edit("deploy", "app", &setup.read("deploy", "app", false), &[step]));
        }
        assert_eq!(setup.get(APP)["spec"]["template"]["spec"]["containers"][0]["ports"][0]["containerPort"], 81);
        deploy(&setup);
        assert_eq!(setup.get(APP)["spec"], deployed);
    }
}

#[test]
fn the_outcome_warns_if_the_helm_release_cannot_be_checked() {
    let setup = Setup::new();
    setup.shell("kubectl create -f -", REPLACEABLE);
    setup.shell("kubectl annotate -n shop deploy/app meta.helm.sh/release-name=store", "");
    let original = setup.read("deploy", "app", false);
    let record = setup.make(edit("deploy", "app", &original, &[("tcpSocket:", "httpGet:")]));
    let warning = record.objects[0].warning.as_deref().unwrap();
    assert!(warning.starts_with("The next helm upgrade may fail"), "{warning}");
    assert!(warning.ends_with("the namespace shop has no Helm release store."), "{warning}");
}

#[test]
fn our_own_apply_goes_on_working() {
    let setup = Setup::new();
    setup.changes_between_releases(|release| drop(setup.make(apply(release))));
}

#[test]
fn kubectl_may_move_to_server_side_apply_after_our_apply_over_its_client_side_one() {
    let setup = Setup::new();
    setup.shell("kubectl apply -f -", &release(1).to_string());
    setup.make(apply(release(2)));
    setup.shell("kubectl apply --server-side -f -", &release(3).to_string());
    assert_eq!(setup.get(APP)["spec"]["replicas"], 3);
}

const OLD: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {tier: old, app: app}, annotations: {note: old}}
spec:
  replicas: 3
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}, annotations: {scrape: 'true'}}
    spec:
      nodeSelector: {disk: ssd}
      tolerations: [{key: old, operator: Exists}]
      volumes: [{name: certs, secret: {secretName: certs}}, {name: tmp, emptyDir: {}}]
      containers:
      - {name: proxy, image: 'proxy:1', ports: [{containerPort: 8443}]}
      - name: app
        image: app:1
        args: [--old]
        env: [{name: OLD, value: x}, {name: KEPT, value: x}]
        ports: [{containerPort: 80}, {containerPort: 81}]
        livenessProbe: {httpGet: {port: 80}}
        resources: {limits: {cpu: 100m, memory: 1Gi}}
        volumeMounts: [{name: certs, mountPath: /certs}, {name: tmp, mountPath: /tmp}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec: {clusterIP: None, selector: {app: app, tier: old}, ports: [{name: a, port: 80}, {name: b, port: 81}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data: {old: x, kept: x}
";

const NEW: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {app: app}}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      volumes: [{name: tmp, emptyDir: {}}]
      containers:
      - name: app
        image: app:2
        env: [{name: KEPT, value: changed}, {name: NEW, value: x}]
        ports: [{containerPort: 80}]
        resources: {limits: {memory: 2Gi}}
        volumeMounts: [{name: tmp, mountPath: /tmp}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec: {clusterIP: None, selector: {app: app}, ports: [{name: a, port: 80}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data: {kept: changed}
";

#[test]
fn an_apply_over_a_client_side_apply_ends_where_kubectls_does_and_its_preview_says_so() {
    let setup = Setup::new();
    let state = |namespace: &str| {
        let list = setup.home.kubectl(&format!("get deploy/app svc/app cm/app --namespace={namespace} --output=json"));
        let list: Json = serde_json::from_str(&list).unwrap();
        let content = |it: &Json| {
            json!([it["spec"], it["data"], it["metadata"]["labels"], it["metadata"]["annotations"]["note"]])
        };
        items(&list["items"]).iter().map(content).collect::<Vec<_>>()
    };
    setup.cluster.api.create(namespace("twin"));
    for namespace in ["shop", "twin"] {
        setup.shell(&format!("kubectl apply --namespace={namespace} -f -"), OLD);
        setup.home.kubectl(&format!("label deploy/app other=tool --namespace={namespace}"));
    }
    let old = state("shop");
    let preview = setup.preview(apply(NEW)).unwrap();
    assert_eq!(state("shop"), old);
    let record = setup.app.commit(&preview).unwrap();
    setup.shell("kubectl apply --server-side --namespace=twin -f -", NEW);
    assert_eq!(state("shop"), state("twin"));
    assert!(changed_lines(&preview).contains(&"-- name: OLD".to_owned()), "{preview:?}");
    assert!(setup.preview(apply(NEW)).unwrap().objects.iter().all(|it| it.effect == Effect::Unchanged));

    setup.app.undo(&record).unwrap();
    assert_eq!(state("shop"), old);
}

#[test]
fn a_manifest_that_clashes_with_the_fields_that_it_drops_ends_where_client_side_apply_does() {
    let setup = Setup::new();
    let new = OLD
        .replace("{name: a, port: 80}", "{name: a, port: 8080}")
        .replace("  replicas: 3\n", "  replicas: 3\n  strategy: {type: Recreate}\n");
    setup.cluster.api.create(namespace("twin"));
    for namespace in ["shop", "twin"] {
        setup.shell(&format!("kubectl apply --namespace={namespace} -f -"), OLD);
    }
    let preview = setup.preview(apply(&new)).unwrap();
    assert!(changed_lines(&preview).contains(&"+port: 8080".to_owned()), "{preview:?}");
    setup.app.commit(&preview).unwrap();
    setup.shell("kubectl apply --namespace=twin -f -", &new);
    let specs =
        |namespace| setup.home.kubectl(&format!("get deploy/app svc/app -n {namespace} -o jsonpath={{..spec}}"));
    assert_eq!(specs("shop"), specs("twin"));
}

#[test]
fn over_a_client_side_apply_only_another_tools_field_conflicts() {
    let setup = Setup::new();
    setup.shell("kubectl apply --namespace=shop -f -", OLD);
    setup.home.kubectl("set image deploy/app app=hotfix:1 --namespace=shop");
    let error = setup.preview(apply(NEW)).unwrap_err();
    assert_eq!((error.code, pointed_at(&error, NEW)), (ErrorCode::FieldOwned, vec!["image: app:2"]));
}

#[test]
fn an_apply_that_is_refused_at_the_commit_leaves_a_client_side_applys_managers() {
    let setup = Setup::new();
    setup.shell("kubectl apply -f -", &release(1).to_string());
    let managers = || setup.get(APP)["metadata"]["managedFields"].take();
    let before = managers();
    let api = setup.cluster.api.clone();
    let proxy = ScriptedServer::start(move |exchange| {
        if exchange.is_change() {
            return exchange.json(403, &json!({ "kind": "Status", "code": 403, "message": "denied" }));
        }
        exchange.forward(&api)
    });
    setup.configure(&[("lab", proxy.entry(), token("any"))]);
    let preview = setup.preview(apply(release(2))).unwrap();
    assert_eq!(code(setup.app.commit(&preview)), Some(ErrorCode::Forbidden));
    assert_eq!(managers(), before);
}
