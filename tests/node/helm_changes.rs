//! Rollbacks, upgrades and uninstalls by Helm 3 and 4, compared with what `helm` does without Kubetend.

use kubetend_core::*;
use kubetend_testkit::*;

use crate::{
    app::{items, options, text},
    *,
};

const TEMPLATES: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  {{- if .Values.recreate }}
  strategy: {type: Recreate}
  {{- end }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: app
          image: lab.invalid/bare:1
          imagePullPolicy: Never
          env:
            - {name: CHART, value: '{{ .Chart.Version }}'}
            {{- if .Values.extra }}
            - {name: EXTRA, value: 'on'}
            {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {mode: {{ .Values.mode }} }
---
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: {{ .Values.password }} }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], storageClassName: none, resources: {requests: {storage: 1Mi}}}
{{- if .Values.extra }}
---
apiVersion: v1
kind: Service
metadata: {name: extra}
spec: {clusterIP: None, selector: {app: web}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: '{{ .Values.hooks }}', helm.sh/hook-delete-policy: 'before-hook-creation,hook-succeeded'}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 0
      containers: [{name: app, image: 'lab.invalid/busybox:1', imagePullPolicy: Never, command: [sh, -c, '{{ .Values.script }}']}]
";
const VALUES: &str =
    "{mode: one, password: first-password, script: exit, hooks: 'pre-upgrade,post-rollback,pre-delete'}";
const SUBCHART: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cache}\ndata: {size: '{{ .Values.size }}'}";

/// A release `shop` in the lease's namespace, with a Kubetend that runs one version of Helm.
struct Lab<'a> {
    cluster: &'a NodeLease,
    app: App,
    helm: Box<dyn Fn(&str) -> String + 'a>,
}

impl<'a> Lab<'a> {
    fn new(cluster: &'a NodeLease, major: usize, driver: &'static str) -> Self {
        let home = &cluster.home;
        for (folder, version) in [("v1", "1.0.0"), ("v2", "2.0.0"), ("plain", "1.0.0")] {
            home.write(&format!("{folder}/Chart.yaml"), format!("apiVersion: v2\nname: shop\nversion: {version}\n"));
            home.write(&format!("{folder}/values.yaml"), VALUES);
            home.write(&format!("{folder}/templates/all.yaml"), TEMPLATES);
        }
        for folder in ["v1", "v2"] {
            home.write(&format!("{folder}/charts/cache/Chart.yaml"), "apiVersion: v2\nname: cache\nversion: 1.0.0\n");
            home.write(&format!("{folder}/charts/cache/templates/all.yaml"), SUBCHART);
        }
        let program = conda_tool("helm", &format!("kubernetes-helm={major}"));
        let helm_home = home.path("").display().to_string();
        let wrapper = home.write_script(
            &format!("helm{major}"),
            &format!("echo $$ >{helm_home}/helm.pid; HOME={helm_home} exec {program} \"$@\""),
        );
        let app = App::with(options(home).state_dir(home.path("helm-state")).helm_program(wrapper));
        Self { cluster, app, helm: Box::new(cluster.helm_with_driver(major, driver)) }
    }

    fn preview(&self, action: &str, mut more: Json) -> Result<Preview> {
        more["action"] = action.into();
        more["name"] = "shop".into();
        self.app.preview("admin", more)
    }

    fn chart(&self, folder: &str) -> String {
        self.cluster.home.path(folder).display().to_string()
    }

    fn kubectl(&self, line: &str) -> String {
        self.cluster.home.kubectl(line)
    }

    /// Each revision's number, status and chart.
    fn history(&self) -> Vec<String> {
        if self.kubectl("get secrets,configmaps --selector=owner=helm --output=name").is_empty() {
            return Vec::new();
        }
        let history: Json = serde_json::from_str(&(self.helm)("history shop --output=json")).unwrap();
        items(&history)
            .iter()
            .map(|it| format!("{} {} {}", it["revision"], text(&it["status"]), text(&it["chart"])))
            .collect()
    }

    /// The declared part of each of the chart's objects, by its title.
    fn objects(&self) -> Json {
        let list = self.kubectl("get deploy,configmaps,secrets,services,pvc,jobs --selector=owner!=helm --output=json");
        let list: Json = serde_json::from_str(&list).unwrap();
        let existing = items(&list["items"]).iter().filter(|it| it["metadata"]["deletionTimestamp"].is_null());
        let entry = |it: &Json| {
            let title = format!("{} {}/{}", text(&it["kind"]), self.cluster.space, text(&it["metadata"]["name"]));
            (title, json!([it["metadata"]["labels"], it["spec"], it["data"]]))
        };
        existing.map(entry).collect()
    }

    /// Commits the preview, and checks that exactly the objects that it showed as changed have changed.
    fn commit(&self, preview: &Preview) {
        let before = self.objects();
        let record = self.app.commit(preview).unwrap();
        let after = self.objects();
        for (object, result) in preview.objects.iter().zip(&record.objects).skip(1) {
            let effect = match (&before[&object.title], &after[&object.title]) {
                (Json::Null, _) => Effect::Created,
                (_, Json::Null) => Effect::Deleted,
                (before, after) if before == after => Effect::Unchanged,
                _ => Effect::Changed,
            };
            assert_eq!((object.effect, result.effect), (effect, Some(effect)), "{}: {}", object.title, object.diff);
        }
        assert!(!record.undoable);
    }

    fn remove_leftovers(&self) {
        self.kubectl(
            "delete configmaps,jobs,pvc --selector=owner!=helm --field-selector=metadata.name!=kube-root-ca.crt",
        );
    }
}

fn consequences(preview: &Preview) -> Vec<String> {
    preview
        .consequences
        .iter()
        .map(|it| format!("{:?} {} {}", it.kind, it.title.rsplit('/').next().unwrap(), it.note))
        .collect()
}

#[test]
fn each_action_leaves_the_objects_and_the_history_that_helm_itself_leaves() {
    let cluster = NodeLease::open();
    for (major, driver) in [(3, "configmap"), (4, "secret")] {
        let lab = Lab::new(&cluster, major, driver);
        let helm = &lab.helm;
        // A server-side apply refuses that change of strategy.
        let values = &format!(
            "{{mode: two, password: second-password, extra: true, cache: {{size: 2}}, recreate: {}}}",
            major == 3
        );
        cluster.home.write("values.yaml", values);
        let install = || {
            helm("install shop ./v1");
            // Helm keeps a field that another tool has added.
            lab.kubectl("set env deploy/web MINE=yes");
        };
        install();
        let expected = ["upgrade shop ./v2 --values=values.yaml", "rollback shop 1", "uninstall shop"].map(|line| {
            helm(line);
            (lab.objects(), lab.history())
        });
        lab.remove_leftovers();

        install();
        let refusal = lab.preview("helmUpgrade", json!({ "values": values })).unwrap_err();
        assert!(refusal.message.contains("has subcharts"), "{refusal}");
        let upgrade = lab.preview("helmUpgrade", json!({ "chart": lab.chart("v2"), "values": values })).unwrap();
        assert_eq!((consequences(&upgrade), &upgrade.confirm), (vec!["Hook migrate pre-upgrade".into()], &None));
        assert!(!json!(upgrade).to_string().contains("-password"));
        lab.commit(&upgrade);
        assert_eq!((lab.objects(), lab.history()), expected[0], "Helm {major}");

        let rollback = lab.preview("helmRollback", json!({ "revision": 1 })).unwrap();
        assert_eq!(consequences(&rollback), ["Hook migrate post-rollback", "Kept kept its resource policy is keep"]);
        assert_eq!(
            rollback.command,
            format!("helm --kube-context=admin --namespace={} rollback shop 1", cluster.space)
        );
        lab.commit(&rollback);
        assert_eq!((lab.objects(), lab.history()), expected[1], "Helm {major}");
        wait_equal(|| lab.app.list_changes()[0].progress.as_ref().map(|it| it.state), Some(ProgressState::Settled));

        // The kept ConfigMap exists, and is not in the newest revision.
        assert_eq!(lab.preview("helmRollback", json!({ "revision": 2 })).is_ok(), major == 4);

        let uninstall = lab.preview("helmUninstall", json!({})).unwrap();
        assert_eq!(uninstall.confirm.as_deref(), Some("shop"));
        assert!(uninstall.irreversible.concat().contains("/data is deleted"), "{:?}", uninstall.irreversible);
        lab.commit(&uninstall);
        assert_eq!((lab.objects(), lab.history()), expected[2], "Helm {major}");
        lab.remove_leftovers();
        assert!(lab.app.list_connections().iter().all(|it| it.kind != ConnectionKind::Loan));
    }
    let journal = std::fs::read_dir(cluster.home.path("helm-state"))
        .unwrap()
        .flat_map(|file| std::fs::read(file.unwrap().path()));
    assert!(!journal.into_iter().any(|bytes| String::from_utf8_lossy(&bytes).contains("-password")));
}

#[test]
fn an_upgrade_that_is_stopped_or_killed_says_so_and_its_release_can_be_freed() {
    let cluster = NodeLease::open();
    for major in [3, 4] {
        let lab = Lab::new(&cluster, major, "secret");
        (lab.helm)("install shop ./plain --set=hooks=post-upgrade");
        for (revision, is_killed) in [(2, false), (3, true)] {
            let values = format!("{{mode: mode-{revision}, hooks: post-upgrade, script: exec sleep 600}}");
            let preview = lab.preview("helmUpgrade", json!({ "values": values })).unwrap();
            let app = lab.app.clone();
            let commit = lab.app.runtime.spawn(async move { app.commit_change(&preview.token, None).await });
            let running = wait_for("the hook", || {
                let is_in_hook = |it: &ChangeRecord| {
                    it.progress.as_ref().is_some_and(|it| it.message.starts_with("Running the post-upgrade hook"))
                };
                lab.app.list_changes().into_iter().next().filter(is_in_hook)
            });
            let pid = cluster.home.read("helm.pid").trim().parse().unwrap();
            let too_early = lab.preview("helmMarkFailed", json!({})).unwrap_err().message;
            assert!(too_early.contains("is still running"), "{too_early}");
            wait_until("the hook's Job", || lab.app.record(&running).objects[0].warning.is_some());
            if is_killed {
                signal(pid, "KILL");
            } else {
                lab.app.run(lab.app.stop_connection(&running.tasks[0]));
            }
            let error = lab.app.run(commit).unwrap().unwrap_err();
            wait_until("helm to end", || !is_running(pid));
            let (state, said) = match is_killed {
                true => (
                    ChangeState::Failed,
                    "helm ended unexpectedly (signal: 9 (SIGKILL)). Revision 3 is left pending-upgrade",
                ),
                false => (ChangeState::Unknown, "may be left pending, with only some of its objects changed"),
            };
            assert!(error.message.ends_with(said), "{error}");
            let record = lab.app.record(&running);
            assert!(record.objects[0].warning.as_ref().unwrap().contains("/migrate. It may still run"));
            let settings = record.objects.iter().find(|it| it.title.ends_with("/settings")).unwrap();
            assert_eq!((record.state, settings.effect), (state, Some(Effect::Changed)));
            assert_eq!(
                lab.kubectl("get configmap/settings --output=jsonpath={.data.mode}"),
                format!("mode-{revision}")
            );
            assert_eq!(lab.history().pop().unwrap(), format!("{revision} pending-upgrade shop-1.0.0"));

            assert_eq!(lab.preview("helmUpgrade", json!({})).unwrap_err().code, ErrorCode::Conflict);
            lab.app.commit(&lab.preview("helmMarkFailed", json!({})).unwrap()).unwrap();
            assert_eq!(lab.history().pop().unwrap(), format!("{revision} failed shop-1.0.0"));
        }
        (lab.helm)("upgrade shop ./plain --no-hooks");
        (lab.helm)("uninstall shop --no-hooks");
        lab.remove_leftovers();
    }
}

#[test]
fn helm_is_not_run_if_the_preview_no_longer_holds_and_its_errors_hide_the_values() {
    let cluster = NodeLease::open();
    for major in [3, 4] {
        let lab = Lab::new(&cluster, major, "secret");
        (lab.helm)("install shop ./plain --set=hooks=test");
        (lab.helm)("upgrade shop ./plain --set=hooks=test,mode=two");
        let refusal = |preview: &Preview| lab.app.commit(preview).unwrap_err().message;
        let rollback = |force: bool| lab.preview("helmRollback", json!({ "force": force }));

        let preview = rollback(true).unwrap();
        lab.kubectl("scale deploy/web --replicas=2");
        assert!(refusal(&preview).contains("spec.replicas of Deployment"));
        assert_eq!(rollback(false).err().map(|error| error.code), (major == 4).then_some(ErrorCode::FieldOwned));
        let question =
            json!({ "about": "releaseObjects", "context": "admin", "namespace": cluster.space, "name": "shop" });
        lab.kubectl("patch secret/login --patch={\"stringData\":{\"password\":\"mine\"}}");
        let describe = |it: &Json| format!("{} {} {}", text(&it["target"]["name"]), text(&it["verdict"]), it["drift"]);
        let drifted = |answer: &Json| {
            items(&answer["objects"]).iter().filter(|it| it["drift"] != json!([])).map(describe).collect::<Vec<_>>()
        };
        lab.app.answers(
            &lab.app.ask(question),
            drifted,
            ["login  [\"data.password\"]", "web Healthy [\"spec.replicas\"]"],
        );

        let preview = rollback(true).unwrap();
        lab.commit(&rollback(true).unwrap());
        assert!(refusal(&preview).contains("the release was changed after the preview"));

        let preview = lab.preview("helmUpgrade", json!({ "chart": lab.chart("plain") })).unwrap();
        cluster.home.write("plain/templates/more.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: more}");
        assert!(refusal(&preview).contains("the chart renders other objects"));
        cluster.home.write("plain/templates/more.yaml", "{{ fail .Values.password }}");
        let failed =
            lab.preview("helmUpgrade", json!({ "chart": lab.chart("plain"), "values": "password: top-secret" }));
        assert!(failed.as_ref().unwrap_err().message.ends_with("<hidden>"), "{failed:?}");
        let mistaken = "apiVersion: v1\nkind: Secret\nmetadata: {name: more}\nstringData: {{ .Values.password }}";
        cluster.home.write("plain/templates/more.yaml", mistaken);
        let failed =
            lab.preview("helmUpgrade", json!({ "chart": lab.chart("plain"), "values": "password: top-secret" }));
        assert!(!format!("{:?}", failed.unwrap_err()).contains("top-secret"));
        let stale = lab.preview("helmUpgrade", json!({ "values": "{}", "editedRevision": 2 })).unwrap_err();
        assert_eq!(stale.message, "the values are those of revision 2, and 3 is deployed now");

        let random = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: 'more-{{ randAlpha 9 | lower }}'}";
        cluster.home.write("plain/templates/more.yaml", random);
        let preview = lab.preview("helmUpgrade", json!({ "chart": lab.chart("plain") })).unwrap();
        assert!(preview.warnings[0].starts_with("The chart renders differently each time"), "{:?}", preview.warnings);
        let created = lab.app.commit(&preview).unwrap().objects.pop().unwrap();
        assert!(created.title.contains("/more-") && created.outcome == Outcome::Made, "{created:?}");
        cluster.home.write("plain/templates/more.yaml", "");
        let by_url = json!({ "chart": format!("http://127.0.0.1:{}/shop.tgz?token=top-secret", free_port()) });
        assert!(lab.preview("helmUpgrade", by_url).unwrap_err().message.contains("token=<hidden>"));

        let preview = rollback(false).unwrap();
        lab.app.run(lab.app.set_lock("admin", true)).unwrap();
        assert_eq!(lab.app.commit(&preview).unwrap_err().code, ErrorCode::ContextLocked);
        lab.app.run(lab.app.set_lock("admin", false)).unwrap();
        assert_eq!(lab.history().len(), 4);

        if major == 4 {
            (lab.helm)("upgrade shop ./plain --set=hooks=test,extra=true");
            (lab.helm)("upgrade shop ./plain --set=hooks=test");
            lab.commit(&rollback(false).unwrap());
        }
        (lab.helm)("uninstall shop");
        lab.remove_leftovers();
    }
    let without_helm = App::with(options(&cluster.home).helm_program(cluster.home.path("no-helm")));
    let error = without_helm.preview("admin", json!({ "action": "helmUninstall", "name": "shop" })).unwrap_err();
    assert!(error.code == ErrorCode::NoProgram && error.message.contains("https://helm.sh"), "{error}");
}
