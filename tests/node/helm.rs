//! Helm 3 and 4 go on working after a change.

use std::process::Command;

use kubetend_core::*;
use kubetend_testkit::*;

use crate::*;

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
    /// Runs a command line of that major version of Helm, in the home folder.
    pub fn helm(&self, major: usize) -> impl Fn(&str) -> String {
        let try_helm = self.try_helm(major);
        move |line| try_helm(line).unwrap_or_else(|error| panic!("helm {line}: {error}"))
    }

    fn try_helm(&self, major: usize) -> impl Fn(&str) -> std::result::Result<String, String> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/conda-tool");
        let found = Command::new(script).args(["helm", &format!("kubernetes-helm={major}")]).output().unwrap();
        assert!(found.status.success(), "{found:?}");
        let program = String::from_utf8(found.stdout).unwrap();
        move |line| {
            let mut command = Command::new(program.trim());
            command.env_clear().env("HOME", self.home.path("")).env("KUBECONFIG", self.home.config());
            let output = command.current_dir(self.home.path("")).args(line.split(' ')).output().unwrap();
            let text = |bytes| String::from_utf8(bytes).unwrap();
            if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
        }
    }
}

#[test]
fn helm_upgrades_after_each_kind_of_change_with_or_without_its_undo() {
    let cluster = NodeLease::open();
    cluster.home.write("chart/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    cluster.home.write("chart/templates/app.yaml", TEMPLATE);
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
fn helm_4_upgrades_after_a_field_is_replaced_and_helm_3_does_as_it_does_after_kubectl() {
    let cluster = NodeLease::open();
    cluster.home.write("chart/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    cluster.home.write("chart/templates/app.yaml", REPLACEABLE);
    for major in [3, 4] {
        let helm = cluster.try_helm(major);
        let name = &format!("by-{major}");
        let upgrade = || helm(&format!("upgrade --install {name} ./chart")).map(drop);
        let pod_spec = || cluster.home.kubectl(&format!("get deploy/{name} --output=jsonpath={{.spec.template.spec}}"));
        upgrade().unwrap();
        let installed = pod_spec();
        for (old, new) in [
            ("containerPort: 80", "containerPort: 81"),
            ("value: east", "valueFrom: {fieldRef: {fieldPath: spec.nodeName}}"),
            ("tcpSocket:", "httpGet:"),
            ("emptyDir: {}", "hostPath: {path: /scratch}"),
        ] {
            let read = cluster.app.read_object("admin", ObjectRef::new("deploy", "", name), false);
            let original = cluster.app.run(read).unwrap().text;
            let edit = json!({ "text": original.replace(old, new), "original": original });
            let record = cluster.app.make("admin", cluster.change("edit", "deploy", name, edit.clone()));
            assert_ne!(pod_spec(), installed);
            let after_ours = upgrade();
            if major == 3 && after_ours.is_err() {
                cluster.app.undo(&record).unwrap();
                upgrade().unwrap();

                let replace_with = |text: &Json| {
                    let lines = text.as_str().unwrap().lines().filter(|line| !line.contains("resourceVersion:"));
                    cluster.home.write("edited.yaml", lines.collect::<Vec<_>>().join("\n"));
                    cluster.home.kubectl(&format!("replace --filename={}", cluster.home.path("edited.yaml").display()));
                };
                replace_with(&edit["text"]);
                assert_eq!(upgrade(), after_ours, "{new}");
                replace_with(&edit["original"]);
            } else {
                assert_eq!(after_ours, Ok(()), "{new}");
            }
            assert_eq!(pod_spec(), installed, "Helm {major} after {new}");
        }
        helm(&format!("uninstall {name}")).unwrap();
    }
}
