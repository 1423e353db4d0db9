//! Usage charts from Debian's Prometheus, which runs in a pod and scrapes the real kubelet.

use std::time::Duration;

use kubetend_core::*;
use kubetend_testkit::*;

use crate::{
    Node, NodeLease,
    app::{App, items, text},
};

const SCRAPE_CONFIG: &str = "{global: {scrape_interval: 1s}, scrape_configs: [{job_name: kubelet, scheme: https,
    metrics_path: /metrics/cadvisor, tls_config: {insecure_skip_verify: true}, static_configs: [{targets: ['10.88.0.1:10250']}]}]}";

fn deploy_prometheus(cluster: &NodeLease) {
    let script =
        "echo \"$CONFIG\" >/tmp/config; exec /opt/prometheus --config.file=/tmp/config --storage.tsdb.path=/tmp/data";
    let mut container = Node::container("prometheus", script);
    let mounts =
        [("opt", Prometheus::programs()), ("lib", "/lib".into()), ("lib64", "/lib64".into()), ("usr", "/usr".into())];
    let mounts = Vec::from_iter(mounts.iter().filter(|(_, path)| path.exists()));
    container["env"] = json!([{ "name": "CONFIG", "value": SCRAPE_CONFIG }]);
    container["readinessProbe"] = json!({ "httpGet": { "port": 9090, "path": "/-/ready" }, "periodSeconds": 1 });
    container["volumeMounts"] = mounts
        .iter()
        .map(|(name, _)| json!({ "name": name, "mountPath": format!("/{name}"), "readOnly": true }))
        .collect();
    let volumes: Json =
        mounts.iter().map(|(name, path)| json!({ "name": name, "hostPath": { "path": path } })).collect();
    cluster.create_pod(&cluster.space, "prometheus", json!({ "containers": [container], "volumes": volumes }));
    let spec = json!({ "selector": { "app": "prometheus" }, "ports": [{ "port": 80, "targetPort": 9090 }] });
    let metadata = json!({ "name": "prometheus-server", "namespace": cluster.space });
    cluster.api.create(json!({ "apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec }));
    cluster.ready(&cluster.space, "prometheus", 1);
}

fn read_charts(app: &App, context: &str, namespace: &str) -> Result<UsageCharts, String> {
    let usage =
        app.open_usage(UsageRequest::new(Target::new(context, "deployments.apps", namespace, "web"), 900)).unwrap();
    app.run(async {
        loop {
            let frame = tokio::time::timeout(Duration::from_secs(60), usage.next()).await.unwrap();
            if frame.status.state != WatcherState::Starting {
                return frame.charts.ok_or(format!("{:?}", frame.status));
            }
        }
    })
}

/// Asks Prometheus with a query that was written for this one workload, and returns its values at the chart's times.
fn own_answer(cluster: &NodeLease, promql: &str, times: &[i64]) -> Vec<Vec<Option<f64>>> {
    let query: String = promql.bytes().map(|byte| format!("%{byte:02x}")).collect();
    let range = format!("start={}&end={}&step=15", times[0] / 1000, times.last().unwrap() / 1000);
    let proxy = format!("/api/v1/namespaces/{}/services/prometheus-server:80/proxy", cluster.space);
    let answer = cluster.api.get(&format!("{proxy}/api/v1/query_range?query={query}&{range}"));
    let values = |series: &Json| {
        let at = |time: &i64| items(&series["values"]).iter().find(|point| point[0] == time / 1000).cloned();
        times.iter().map(|time| at(time).map(|point| text(&point[1]).parse().unwrap())).collect()
    };
    items(&answer["data"]["result"]).iter().map(values).collect()
}

#[test]
fn the_charts_equal_the_answers_of_prometheus_through_the_proxy_and_through_a_forward() {
    let cluster = NodeLease::open();
    let space = &cluster.space;
    let mut busy = Node::container("main", "trap exit TERM; while :; do :; done");
    busy["resources"] = json!({ "limits": { "cpu": "50m", "memory": "64Mi" } });
    cluster.deploy(space, "web", 1, busy);
    deploy_prometheus(&cluster);
    let first_pod = cluster.ready(space, "web", 1).remove(0);
    let has_series = |chart: usize, count: usize| {
        let charts = read_charts(&cluster.app, "admin", space)?;
        if charts.charts[chart].series.len() == count { Ok(charts) } else { Err(format!("{:?}", charts.charts[chart])) }
    };
    eventually(|| has_series(2, 1));
    let second_pod = cluster.roll(space, 1).remove(0);
    eventually(|| has_series(1, 2));

    let pods = format!("namespace='{space}',pod=~'{first_pod}|{second_pod}'");
    let rate = |metric| format!("sum by (pod) (rate(container_cpu_{metric}_total{{{pods},container='main'}}[3m]))");
    let expected_queries = [
        rate("usage_seconds"),
        format!("sum by (pod) (container_memory_working_set_bytes{{{pods},container='main'}})"),
        format!("{} / {}", rate("cfs_throttled_periods"), rate("cfs_periods")),
    ];
    // The role of `creator` may forward, and may not use the proxy.
    for (context, route) in [("admin", "the API server"), ("creator", "a forward")] {
        // A sample may arrive between the two readings.
        let charts = eventually(|| {
            let charts = read_charts(&cluster.app, context, space)?;
            for (chart, promql) in charts.charts.iter().zip(&expected_queries) {
                let drawn: Vec<_> = chart.series.iter().map(|series| series.values.clone()).collect();
                let expected = own_answer(&cluster, promql, &charts.times);
                if drawn.is_empty() || drawn != expected {
                    return Err(format!("{promql}: {drawn:?}, and not {expected:?}"));
                }
            }
            Ok(charts)
        });
        assert_eq!(charts.source, format!("{space}/prometheus-server:80 (through {route})"));
        assert_eq!(charts.charts[3].series.len(), 2, "{:?}", charts.charts[3]);
    }
    wait_equal(|| cluster.api.open_streams(), 0);
}
