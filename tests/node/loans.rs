//! kubectl, Helm, stern and k9s through a loan.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};

use kubetend_testkit::*;

use crate::{app::*, calls::page, *};

const CHART: &str = "
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data: {colour: {{ .Values.colour | default `red` }} }
";

/// A shell that has kubectl and that Helm on its `PATH`, and `kubeconfig` as its only way to a cluster.
fn shell(home: &Home, kubeconfig: &Path, helm: usize, script: &str) -> Command {
    let helm = conda_tool("helm", &format!("kubernetes-helm={helm}"));
    let path = format!("{}:{}:/usr/bin:/bin", tool("").display(), Path::new(&helm).parent().unwrap().display());
    let mut command = Command::new("sh");
    command.env_clear().env("PATH", path).env("HOME", home.path("")).env("KUBECONFIG", kubeconfig);
    command.current_dir(home.path("")).args(["-c", script]);
    command
}

/// Returns each line with what it printed and its exit code.
fn transcript(home: &Home, kubeconfig: &Path, helm: usize, lines: &[&str]) -> Vec<String> {
    let run = |line: &&str| {
        let output = shell(home, kubeconfig, helm, &format!("exec 2>&1; {line}")).output().unwrap();
        format!("{line}\n{}exit {}", String::from_utf8_lossy(&output.stdout), output.status.code().unwrap())
    };
    lines.iter().map(run).collect()
}

fn write_files(home: &Home) {
    home.write("chart/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    home.write("chart/templates/app.yaml", CHART);
    home.write("map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: applied}, data: {a: b}}");
    home.write("data", (0..1_000_000_u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 24) as u8).collect::<Vec<_>>());
}

#[test]
fn kubectl_and_helm_give_the_same_results_as_without_a_loan() {
    let cluster = NodeLease::open();
    write_files(&cluster.home);
    let script = "echo started; echo served >/tmp/index.html; httpd -p 8080 -h /tmp; exec sleep 100000";
    cluster.run(&cluster.space, "p", Node::container("main", script));
    wait_equal(|| cluster.app.list_contexts().contexts[0].namespace.clone(), &*cluster.space);
    let (_, borrower) = cluster.app.lend("admin");
    let kubectl_lines = [
        "kubectl get pod p -o yaml",
        "kubectl get pod none",
        "kubectl describe pod p --show-events=false",
        "kubectl explain pod.spec.nodeName",
        "kubectl logs p",
        "kubectl exec p -- sh -c 'echo out; exit 3'",
        "KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false kubectl exec -i p -- md5sum <data",
        "kubectl cp data p:/tmp/data && kubectl cp p:tmp/data back && cmp data back && rm back",
        "kubectl get --raw /api/v1/nodes/node-1/proxy/healthz",
        "kubectl auth can-i delete pods --as nobody",
        "kubectl apply -f map.yaml && kubectl diff -f map.yaml",
        "kubectl apply --server-side -f map.yaml && kubectl label configmap applied a=b",
        "KUBE_EDITOR='sed -i s/a:.b/a:\\ c/' kubectl edit configmap applied",
        "kubectl create deployment none --image=none --replicas=0 && kubectl scale deployment none --replicas=0",
        "kubectl rollout restart deployment none && kubectl rollout status deployment none | tail -1",
        "kubectl delete deployment/none configmap/applied",
    ];
    let helm_lines = [
        "helm install shop ./chart | grep -v DEPLOYED",
        "helm upgrade shop ./chart --set colour=blue | grep -v DEPLOYED",
        "helm rollback shop 1 && kubectl get configmap shop -o jsonpath={.data}",
        "helm uninstall shop",
    ];
    for (helm, lines, failures) in [(4, &kubectl_lines[..], 3), (3, &helm_lines, 0), (4, &helm_lines, 0)] {
        let direct = transcript(&cluster.home, &cluster.home.config(), helm, lines);
        assert_eq!(direct.iter().filter(|text| !text.ends_with("exit 0")).count(), failures, "{direct:#?}");
        assert_eq!(transcript(&cluster.home, &borrower.kubeconfig, helm, lines), direct);
    }
    let programs: Vec<_> = cluster.app.list_changes().into_iter().filter_map(|record| record.program).collect();
    assert!(programs.contains(&"Helm".into()) && programs.contains(&"kubectl".into()), "{programs:?}");
}

#[test]
fn streams_and_k9s_work_and_all_end_with_the_context() {
    let cluster = NodeLease::open();
    let (app, home) = (&cluster.app, &cluster.home);
    let script = "echo started; echo served >/tmp/index.html; httpd -p 8080 -h /tmp; exec sleep 100000";
    cluster.run(&cluster.space, "lent-pod", Node::container("main", script));
    wait_equal(|| app.list_contexts().contexts[0].namespace.clone(), &*cluster.space);
    let pod_watches = || cluster.api.metric("apiserver_longrunning_requests", "WATCH")["pods"];
    let baseline = pod_watches();
    let (_, borrower) = app.lend("admin");
    let start = |script: &str| {
        let mut command = shell(home, &borrower.kubeconfig, 4, &format!("exec {script}"));
        let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut line = String::new();
        let mut output = BufReader::new(process.0.stdout.take().unwrap());
        output.read_line(&mut line).unwrap();
        (line, process, output)
    };
    let stern = start(&format!("{} lent-pod --output raw", conda_tool("stern", "stern")));
    let exec = start("kubectl exec -i lent-pod -- sh -c 'echo entered; cat'");
    let forward = start("kubectl port-forward lent-pod :8080");
    assert_eq!([&stern.0, &exec.0], ["started\n", "entered\n"]);
    let port = forward.0.split([':', ' ']).find_map(|word| word.parse().ok()).unwrap();
    assert_eq!(page(port), "served\n");

    home.write("k9s/config.yaml", "k9s:\n  skipLatestRevCheck: true\n");
    let folders =
        ["HOME", "K9S_CONFIG_DIR", "K9S_LOGS_DIR"].map(|name| format!("{name}={}", home.path("k9s").display()));
    let command = json!(["env", folders[0], folders[1], folders[2], conda_tool("k9s", "k9s"), "--splashless"]);
    home.write(
        "state/actions/k9s.yaml",
        json!({ "version": 1, "actions": [{ "name": "k9s", "command": command }] }).to_string(),
    );
    let action = json!({ "name": "k9s", "resource": "pods", "object": "lent-pod" });
    let request = json!({ "context": "admin", "action": action, "size": { "columns": 200, "rows": 40 } });
    let k9s = app.open_local_terminal(serde_json::from_value(request).unwrap()).unwrap();
    app.hears(&k9s, "lent-pod");
    assert_eq!(app.connection(&k9s.id()).loan.unwrap().program.unwrap(), "k9s");
    assert_eq!(cluster.api.open_streams(), 3);

    home.kubectl("config delete-context admin");
    borrower.wait_until_ended();
    wait_equal(|| (cluster.api.open_streams(), pod_watches()), (0, baseline));
}

#[test]
fn a_locked_context_takes_no_write_from_kubectl_or_helm() {
    let cluster = Cluster::audited();
    cluster.api.create(workloads::running_pod("default", "p"));
    let (home, app) = App::on(&[cluster.context("admin"), ("lab", cluster.entry(), token(SECOND_TOKEN))]);
    write_files(&home);
    let (_, borrower) = app.lend("lab");
    app.run(app.set_lock("lab", true)).unwrap();
    let kubectl_lines = [
        "kubectl apply -f map.yaml",
        "kubectl delete pod p",
        "kubectl exec p -- id",
        "kubectl cp data p:/tmp",
        "kubectl port-forward p :80",
        "kubectl debug p --image=busybox --profile=general",
        "kubectl create token default",
    ];
    let helm_lines =
        ["helm install new ./chart", "helm upgrade shop ./chart", "helm rollback shop 1", "helm uninstall shop"];
    assert!(transcript(&home, &home.config(), 4, &["helm install shop ./chart"])[0].ends_with("exit 0"));
    for (helm, lines) in [(4, &kubectl_lines[..]), (3, &helm_lines), (4, &helm_lines)] {
        for text in transcript(&home, &borrower.kubeconfig, helm, lines) {
            assert!(text.contains("lab is locked") && !text.ends_with("exit 0"), "{text}");
        }
    }
    assert!(transcript(&home, &borrower.kubeconfig, 4, &["helm list"])[0].contains("deployed"));

    // The log has all that came before this write.
    cluster.api.create(workloads::config_map("default", "last", json!({})));
    wait_until("the audit log", || cluster.audit().writes.iter().any(|write| write.name == "last"));
    let audit = cluster.audit();
    let of_loan: Vec<_> =
        audit.writes.iter().chain(&audit.connects).filter(|request| request.user == "second").collect();
    assert!(of_loan.is_empty(), "{of_loan:#?}");
}
