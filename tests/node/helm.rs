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
        let run = |command: &mut Command| {
            let output = command.output().unwrap();
            assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap()
        };
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/conda-tool");
        let program = run(Command::new(script).args(["helm", &format!("kubernetes-helm={major}")]));
        move |line| {
            let mut command = Command::new(program.trim());
            command.env_clear().env("HOME", self.home.path("")).env("KUBECONFIG", self.home.config());
            run(command.current_dir(self.home.path("")).args(line.split(' ')))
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
