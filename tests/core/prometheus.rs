//! Usage charts from a real Prometheus with a made-up history, and from scripted ones that misbehave.

use std::time::Duration;

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

const MEBIBYTE: f64 = 1_048_576.0;
const CPU: &str = "container_cpu_usage_seconds_total";
const MEMORY: &str = "container_memory_working_set_bytes";

fn open(app: &App, resource: &str, name: &str, end: Option<i64>) -> Usage {
    let namespace = if ["nodes", "namespaces"].contains(&resource) { "" } else { "shop" };
    let mut request = UsageRequest::new(Target::new("lab", resource, namespace, name), 3600);
    request.end = end.map(|seconds| seconds * 1000);
    app.keep_stopped().open_usage(request).unwrap()
}

#[track_caller]
fn frame(app: &App, usage: &Usage, is_it: impl Fn(&UsageFrame) -> bool) -> UsageFrame {
    let mut last = None;
    eventually(|| {
        last = app.run(async { tokio::time::timeout(Duration::from_secs(1), usage.next()).await.ok() }).or(last.take());
        last.clone().filter(&is_it).ok_or(format!("{:?}", last.as_ref().map(|frame| &frame.status)))
    })
}

fn charts(app: &App, usage: &Usage) -> UsageCharts {
    frame(app, usage, |frame| frame.status.state == WatcherState::Live).charts.unwrap()
}

fn failure(app: &App, usage: &Usage) -> String {
    frame(app, usage, |frame| frame.status.error.is_some()).status.error.unwrap().message
}

/// Each series with its highest value, in `unit`.
fn peaks(chart: &Chart, unit: f64) -> Vec<String> {
    let peak = |series: &ChartSeries| series.values.iter().flatten().fold(0.0, |peak: f64, it| peak.max(*it));
    chart.series.iter().map(|series| format!("{} {:.0}", series.name, peak(series) / unit)).collect()
}

fn configure(home: &Home, text: String) {
    home.write("state/prometheus.yaml", text);
}

fn shop_history() -> History {
    let mut history = History::default();
    let crowd = (0..13).map(|number| (format!("crowd-{number}"), -90..=0, f64::from(number + 1)));
    let web = [
        ("web-5b8f7c64d9-bbbbb", -90..=-30, 2.0),
        ("web-7d9c6b5f48-ccccc", -30..=0, 1.0),
        ("web-canary-7d9c6b5f48-ddddd", -90..=0, 9.0),
    ];
    for (pod, minutes, size) in web.map(|(pod, minutes, size)| (pod.to_owned(), minutes, size)).into_iter().chain(crowd)
    {
        // Two jobs scrape the kubelet, and cAdvisor also has a series for the whole pod.
        for rest in [r#"container="app",job="a""#, r#"container="app",job="b""#, r#"job="a""#] {
            let labels = format!("namespace=\"shop\",pod={pod:?},kubernetes_io_hostname=\"node-1\",{rest}");
            history.counter(CPU, &labels, minutes.clone(), |_| size / 10.0);
            history.gauge(MEMORY, &labels, minutes.clone(), |_| size * 100.0 * MEBIBYTE);
        }
    }
    let labels = r#"namespace="shop",pod="web-7d9c6b5f48-ccccc",container="app""#;
    let restarts = |minute| f64::from(u8::from(minute >= -20) + u8::from(minute >= -10));
    history.gauge("kube_pod_container_status_restarts_total", labels, -30..=0, restarts);
    let oom_killed = format!("{labels},reason=\"OOMKilled\"");
    history.gauge("kube_pod_container_status_last_terminated_reason", &oom_killed, -10..=0, |_| 1.0);
    for pod in ["crowd-0", "on-host"] {
        let labels = format!("namespace=\"other\",pod={pod:?}");
        history.counter("container_network_transmit_bytes_total", &labels, -90..=0, |_| 7.0);
        history.gauge("kube_pod_info", &format!("{labels},host_network=\"{}\"", pod == "on-host"), -90..=0, |_| 1.0);
    }
    let claim = r#"namespace="shop",persistentvolumeclaim="data""#;
    history.gauge("kubelet_volume_stats_used_bytes", claim, -90..=0, |_| 5.0 * MEBIBYTE);
    for cluster in ["eu", "us"] {
        history.gauge(
            MEMORY,
            &format!("namespace=\"shop\",pod=\"twin\",container=\"app\",cluster={cluster:?}"),
            -600..=-500,
            |_| 1.0,
        );
    }
    history
}

#[test]
fn each_kind_is_charted_without_counting_twice_and_a_suggestion_is_made_as_previewed() {
    let cluster = Cluster::start();
    let mut web = deployment("shop", "web", 1);
    web["spec"]["template"]["spec"]["containers"][0]["resources"] = json!({ "requests": { "cpu": "1" } });
    let path = object_path(&cluster.api.create(web));
    let history = shop_history();
    let prometheus = Prometheus::start(&history);
    let (home, app) = App::on(&[cluster.context("lab")]);
    assert!(failure(&app, &open(&app, "pods", "web", None)).starts_with("no Prometheus, VictoriaMetrics or Thanos"));
    configure(&home, prometheus.config_for(&cluster.entry()));
    let read = |resource, name| charts(&app, &open(&app, resource, name, Some(history.now)));

    let web = read("deployments.apps", "web");
    assert_eq!(peaks(&web.charts[0], 0.001), ["web-5b8f7c64d9-bbbbb 200", "web-7d9c6b5f48-ccccc 100"]);
    assert_eq!(peaks(&web.charts[1], MEBIBYTE), ["web-5b8f7c64d9-bbbbb 200", "web-7d9c6b5f48-ccccc 100"]);
    assert_eq!(json!(web.charts[0].thresholds), json!([{ "name": "request", "value": 1.0 }]));
    assert!(web.charts[3].why_empty.as_ref().unwrap().contains("needs to scrape the kubelet's cAdvisor"));
    let marks: Vec<_> = web.marks.iter().map(|mark| ((mark.at / 1000 - history.now) / 60, mark.is_oom_kill)).collect();
    assert_eq!(marks, [(-20, false), (-10, true)]);

    assert_eq!(peaks(&read("statefulsets.apps", "crowd").charts[1], MEBIBYTE), ["highest pod 1300", "average pod 700"]);
    assert_eq!(peaks(&read("nodes", "node-1").charts[1], MEBIBYTE), ["total 10300"]);
    assert_eq!(peaks(&read("namespaces", "shop").charts[1], MEBIBYTE), ["total 10300"]);
    assert_eq!(peaks(&read("namespaces", "other").charts[3], 1.0), ["out 7"]);
    assert_eq!(peaks(&read("persistentvolumeclaims", "data").charts[0], MEBIBYTE), ["used 5"]);
    let mut odd = UsageRequest::new(Target::new("lab", "pods", "shop", "crowd-1"), 900);
    odd.container = Some(r#"app",job!="x"#.into());
    let odd = charts(&app, &app.open_usage(odd).unwrap());
    assert!(odd.charts[0].why_empty.as_ref().unwrap().contains("no data for this object"));
    assert!(failure(&app, &open(&app, "pods", "twin", Some(history.now - 500 * 60))).contains("several clusters"));

    let RequestSuggestion { cpu, memory, .. } = &web.suggestions[0];
    assert!(["230m", "240m"].contains(&cpu.as_str()) && memory == "232Mi", "{:?}", web.suggestions);
    let requests = json!({ "cpu": cpu, "memory": memory });
    let change = json!({ "action": "setRequests", "resource": "deploy", "namespace": "shop", "name": "web", "requests": { "app": requests } });
    app.make("lab", change);
    assert_eq!(cluster.api.get(&path)["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"], requests);
}

#[test]
fn the_queries_follow_their_context_and_a_stop_holds() {
    let cluster = Cluster::start();
    let prometheus = Prometheus::start(&shop_history());
    let (home, app) = App::on(&[cluster.context("lab")]);
    configure(&home, prometheus.config_for(&cluster.entry()));
    let queries =
        || app.list_connections().into_iter().filter(|it| it.kind == ConnectionKind::Query).collect::<Vec<_>>();
    let is_stopped = |frame: &UsageFrame| frame.status.state == WatcherState::Stopped;
    let usage = open(&app, "deployments.apps", "web", None);
    charts(&app, &usage);

    app.run(app.stop_connection(&queries()[0].id));
    frame(&app, &usage, is_stopped);
    frame(&app, &open(&app, "deployments.apps", "web", None), is_stopped);
    usage.resume();
    charts(&app, &usage);

    let id = queries()[0].id.clone();
    home.kubectl("config rename-context lab renamed");
    wait_equal(
        || queries().into_iter().map(|it| (it.id, it.context)).collect::<Vec<_>>(),
        [(id, "renamed".to_owned())],
    );
    home.write_config(&[offline("renamed")]);
    frame(&app, &usage, |frame| frame.charts.is_none());
    home.write_config(&[offline("other")]);
    wait_until("the queries to stop", || queries().is_empty());
}

#[test]
fn a_prometheus_that_refuses_floods_or_hangs_is_named_and_gets_only_its_own_credential() {
    let cluster = Cluster::start();
    let server = ScriptedServer::start(|exchange| {
        let authorization = exchange.header("authorization").unwrap_or_default().to_owned();
        if exchange.target.contains("flood") {
            let series = json!({ "metric": {}, "values": vec![json!([1, "1"]); 1_000_000] });
            exchange.json(200, &json!({ "data": { "result": [series] } }))
        } else if exchange.target.contains("slow") {
            std::io::copy(exchange, &mut std::io::sink()).map(drop)
        } else {
            let known = if authorization == "Bearer from-the-command" { "expired" } else { "unknown" };
            exchange.json(401, &json!({ "error": format!("{authorization} has {known}") }))
        }
    });
    let (home, app) = App::on(&[cluster.context("lab")]);
    let entry = json!({
        "server": cluster.entry()["server"], "url": server.url(), "caFile": home.write("ca.pem", &server.authority.pem),
        "tokenCommand": ["echo", "from-the-command"],
    });
    configure(&home, json!({ "version": 1, "clusters": [entry] }).to_string());
    let url = server.url();
    let failure_of = |name| failure(&app, &open(&app, "pods", name, None));
    assert_eq!(failure_of("web"), format!("{url}: the answer was 401 Unauthorized: Bearer <hidden> has expired"));
    assert_eq!(failure_of("flood"), format!("{url}: the reply is larger than 4 MiB"));

    let _slow = open(&app, "pods", "slow", None);
    wait_until("the slow query", || !server.requests("slow").is_empty());
    app.live("lab", "pods");
    home.write_config(&[offline("other")]);
    wait_equal(|| server.sockets(), 0);
    assert!(!app.history_text().contains("from-the-command"));
}
