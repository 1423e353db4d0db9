//! Helm 3 and 4 go on working after a change.

use std::process::Command;

use kubetend_core::*;
use kubetend_testkit::*;

use crate::{
    app::{items, text},
    *,
};

const TEMPLATE: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  replicas: {{ .Values.number }}
  selector: {matchLabels: {app: {{ .Release.Name }} }}
  template:
    metadata: {labels: {app: {{ .Release.Name }} }}
    spec:
      nodeSelector: {no-such: node}
      containers: [{name: app, image: 'app:{{ .Values.number }}'}]
";

impl NodeLease {
    /// Opens a lease whose home folder has a chart with this template, in `chart`.
    fn with_chart(template: &str) -> Self {
        let cluster = Self::open();
        cluster.home.write("chart/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n");
        cluster.home.write("chart/templates/app.yaml", template);
        cluster
    }

    /// Runs a command line of that major version of Helm, in the home folder.
    pub fn helm(&self, major: usize) -> impl Fn(&str) -> String {
        self.helm_with_driver(major, "secret")
    }

    pub fn helm_with_driver(&self, major: usize, driver: &'static str) -> impl Fn(&str) -> String {
        let program = conda_tool("helm", &format!("kubernetes-helm={major}"));
        move |line| {
            let mut command = Command::new(&program);
            command.env_clear().env("HOME", self.home.path("")).env("KUBECONFIG", self.home.config());
            command.env("HELM_DRIVER", driver).current_dir(self.home.path(""));
            let output = command.args(line.split(' ')).output().unwrap();
            assert!(output.status.success(), "helm {line}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap()
        }
    }
}

#[test]
fn helm_upgrades_after_each_kind_of_change_with_or_without_its_undo() {
    let cluster = NodeLease::with_chart(TEMPLATE);
    for major in [3, 4] {
        let helm = cluster.helm(major);
        let name = &format!("by-{major}");
        let edit = || {
            let original = cluster
                .app
                .run(cluster.app.read_object("admin", ObjectRef::new("deploy", "", name), false))
                .unwrap()
                .text;
            json!({ "text": original.replace("image: app:", "image: edited:"), "original": original })
        };
        let manifest = json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": name },
            "spec": { "replicas": 0, "template": { "spec": { "containers": [{ "name": "app", "image": "applied:1" }] } } },
        });
        let changes: [&dyn Fn() -> Json; 6] = [
            &|| cluster.change("setImage", "deploy", name, json!({ "images": { "app": "hotfix:1" } })),
            &|| cluster.change("scale", "deploy", name, json!({ "replicas": 0 })),
            &|| cluster.change("edit", "deploy", name, edit()),
            &|| cluster.change("rollback", "deploy", name, json!({})),
            &|| json!({ "action": "apply", "text": manifest.to_string(), "force": true }),
            &|| cluster.change("delete", "deploy", name, json!({})),
        ];
        helm(&format!("install {name} ./chart --set=number=1"));
        let rounds = changes.iter().flat_map(|change| [(change, true), (change, false)]);
        for (round, (change, is_undone)) in rounds.enumerate() {
            let record = eventually(|| {
                // The controller may not have noted the last revision yet.
                let preview = cluster.app.preview("admin", change()).map_err(|error| error.message)?;
                cluster.app.commit(&preview).map_err(|error| error.message)
            });
            if is_undone && record.undoable {
                cluster.app.undo(&record).unwrap();
            }
            let number = round + 2;
            helm(&format!("upgrade {name} ./chart --set=number={number}"));
            let fields = "{.spec.replicas},{.spec.template.spec.containers[0].image}";
            let deployed = cluster.home.kubectl(&format!("get deploy/{name} --output=jsonpath={fields}"));
            assert_eq!(deployed, format!("{number},app:{number}"), "Helm {major} after {}", record.summary);
        }
        helm(&format!("uninstall {name}"));
    }
}

const REPLACEABLE: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      volumes: [{name: scratch, emptyDir: {}}]
      containers:
        - name: app
          image: app:1
          ports: [{name: http, containerPort: 80}]
          env: [{name: ZONE, value: east}]
          readinessProbe: {tcpSocket: {port: 8080}}
";

#[test]
fn helm_upgrades_and_rolls_back_after_a_field_is_replaced() {
    let cluster = NodeLease::with_chart(REPLACEABLE);
    for (major, driver) in [(3, "secret"), (3, "configmap"), (4, "secret")] {
        let helm = cluster.helm_with_driver(major, driver);
        let name = &format!("by-{major}");
        let upgrade = || helm(&format!("upgrade --install {name} ./chart --history-max=0"));
        let stored_manifest = || helm(&format!("get manifest {name}"));
        let pod_spec = || cluster.home.kubectl(&format!("get deploy/{name} --output=jsonpath={{.spec.template.spec}}"));
        let edit = |old, new| {
            let read = cluster.app.read_object("admin", ObjectRef::new("deploy", "", name), false);
            let original = cluster.app.run(read).unwrap().text;
            let edit = json!({ "text": original.replace(old, new), "original": original });
            let record = cluster.app.make("admin", cluster.change("edit", "deploy", name, edit));
            assert_eq!(record.objects[0].warning, None);
            record
        };
        upgrade();
        let installed = pod_spec();
        let installed_manifest = stored_manifest();

        for (old, new) in [
            ("containerPort: 80", "containerPort: 81"),
            ("value: east", "valueFrom: {fieldRef: {fieldPath: spec.nodeName}}"),
            ("tcpSocket:", "httpGet:"),
            ("emptyDir: {}", "hostPath: {path: /scratch}"),
        ] {
            edit(old, new);
            assert_ne!(pod_spec(), installed);
            upgrade();
            assert_eq!(pod_spec(), installed, "Helm {major} after {new}");
        }

        cluster.app.undo(&edit("tcpSocket:", "httpGet:")).unwrap();
        assert!(!stored_manifest().contains("httpGet"));
        upgrade();
        edit("containerPort: 80", "containerPort: 81");
        let history: Json = serde_json::from_str(&helm(&format!("history {name} --output=json"))).unwrap();
        let deployed: Vec<_> = items(&history).iter().filter(|it| it["status"] == "deployed").collect();
        let is_ours = |revision: &&Json| text(&revision["description"]).starts_with("Kubetend changed Deployment");
        assert_eq!(deployed.iter().map(is_ours).collect::<Vec<_>>(), [major == 3], "{history}");
        helm(&format!("rollback {name} --history-max=0"));
        assert_eq!(pod_spec(), installed, "Helm {major} after a rollback");
        assert_eq!(helm(&format!("get manifest {name} --revision=1")), installed_manifest);

        // One change removes the field, and another adds its replacement.
        edit("readinessProbe:", "livenessProbe:");
        let probe = json!({ "containers": [{ "name": "app", "readinessProbe": { "httpGet": { "port": 80 } } }] });
        let manifest = json!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": name }, "spec": { "template": { "spec": probe } } });
        cluster.app.make("admin", json!({ "action": "apply", "text": manifest.to_string() }));
        upgrade();
        assert!(pod_spec().contains(r#""readinessProbe":{"failureThreshold":3,"periodSeconds""#), "{}", pod_spec());

        // A field that excludes none of the chart's leaves the release as Helm wrote it.
        edit("image: app:1", "image: app:1\n        workingDir: /srv");
        edit("emptyDir: {}", "hostPath: {path: /scratch}");
        assert_eq!(stored_manifest(), installed_manifest);
        helm(&format!("uninstall {name}"));
    }
}
