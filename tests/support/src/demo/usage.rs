//! A made-up history of the shop's usage. It runs on into the future, so that the charts move while the demo is open.

use std::ops::RangeInclusive;

use kubetend_testkit::{Api, History};

const MEBIBYTE: f64 = 1_048_576.0;
/// When the pods of the release before were replaced, in minutes from now.
const ROLLOUT: i64 = -40;

pub fn history(api: &Api) -> History {
    let mut history = History::default();
    for (index, pod) in api.get("/api/v1/pods")["items"].as_array().unwrap().iter().enumerate() {
        let [namespace, name] = ["namespace", "name"].map(|field| pod["metadata"][field].as_str().unwrap());
        let node = pod["spec"]["nodeName"].as_str().unwrap_or_default();
        if pod["status"]["containerStatuses"][0]["ready"] != true {
            continue;
        }
        let earlier_name = name.replace(kubetend_testkit::workloads::TEMPLATE_HASH, "5b8f7c64d9");
        let lives = [(name, ROLLOUT..=240), (&earlier_name, -360..=ROLLOUT)];
        for (name, minutes) in lives.into_iter().take(if earlier_name == name { 1 } else { 2 }) {
            let labels = format!("namespace={namespace:?},pod={name:?},container=\"app\",node={node:?}");
            add_container(&mut history, &labels, minutes, index as f64);
        }
    }
    history
}

/// `phase` sets the waves of one pod apart from those of the others.
fn add_container(history: &mut History, labels: &str, minutes: RangeInclusive<i64>, phase: f64) {
    let load = |minute: i64| 1.0 + 0.35 * (minute as f64 / 17.0).sin() + 0.15 * (minute as f64 / 2.3 + phase).sin();
    for (metric, usual_rate) in [
        ("container_cpu_usage_seconds_total", 0.05),
        ("container_network_receive_bytes_total", 90_000.0),
        ("container_network_transmit_bytes_total", 240_000.0),
        ("container_fs_writes_bytes_total", 12_000.0),
    ] {
        history.counter(metric, labels, minutes.clone(), |minute| usual_rate * load(minute));
    }
    let memory = |minute| (170.0 + 25.0 * load(minute) + 4.0 * phase.sin()) * MEBIBYTE;
    history.gauge("container_memory_working_set_bytes", labels, minutes, memory);
}
