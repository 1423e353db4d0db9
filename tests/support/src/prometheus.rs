//! A real Prometheus on loopback. It scrapes nothing, and serves a history that the caller has made up.

use std::{
    collections::BTreeMap,
    fmt::Write,
    fs,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::json;
use tempfile::TempDir;

use crate::{Process, fetch, free_port, wait_until};

pub struct Prometheus {
    port: u16,
    _process: Process,
    _folder: TempDir,
}

/// Samples one minute apart. A minute is counted from now, so the past is negative.
pub struct History {
    /// In seconds since the epoch.
    pub now: i64,
    /// The lines of each metric, which OpenMetrics wants together.
    lines: BTreeMap<String, String>,
}

impl Default for History {
    fn default() -> Self {
        Self { now: jiff::Timestamp::now().as_second(), lines: BTreeMap::new() }
    }
}

impl History {
    pub fn gauge(
        &mut self,
        metric: &str,
        labels: &str,
        minutes: impl Iterator<Item = i64>,
        mut value: impl FnMut(i64) -> f64,
    ) {
        let lines = self.lines.entry(metric.into()).or_default();
        for minute in minutes {
            writeln!(lines, "{metric}{{{labels}}} {} {}", value(minute), self.now + minute * 60).unwrap();
        }
    }

    pub fn counter(
        &mut self,
        metric: &str,
        labels: &str,
        minutes: impl Iterator<Item = i64>,
        per_second: impl Fn(i64) -> f64,
    ) {
        let mut total = 0.0;
        self.gauge(metric, labels, minutes, |minute| {
            total += per_second(minute) * 60.0;
            total
        });
    }
}

impl Prometheus {
    /// Returns the folder of its programs, which `scripts/prometheus` fetches if need be.
    pub fn programs() -> PathBuf {
        let found = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/prometheus")).output().unwrap();
        assert!(found.status.success(), "{found:?}");
        String::from_utf8(found.stdout).unwrap().trim().into()
    }

    pub fn start(history: &History) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let programs = Self::programs();
        let command = |program: &str, arguments: &str| {
            let mut command = Command::new(programs.join(program));
            command.args(arguments.split(' ')).current_dir(folder.path());
            command
        };
        fs::write(folder.path().join("history"), history.lines.values().cloned().collect::<String>() + "# EOF\n")
            .unwrap();
        fs::write(folder.path().join("prometheus.yml"), "").unwrap();
        let import = "tsdb create-blocks-from --max-block-duration=2000h openmetrics history data";
        let imported = command("promtool", import).output().unwrap();
        assert!(imported.status.success(), "{imported:?}");

        let port = free_port();
        let flags =
            format!("--config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:{port}");
        let process = Process::spawn(command("prometheus", &flags).stderr(Stdio::null()));
        wait_until("Prometheus", || fetch(port, "/-/ready").is_ok_and(|it| it.ends_with(b"Ready.\n")));
        Self { port, _process: process, _folder: folder }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Returns a `prometheus.yaml` that names it for a cluster's entry in a kubeconfig.
    pub fn config_for(&self, cluster_entry: &serde_json::Value) -> String {
        json!({ "version": 1, "clusters": [{ "server": cluster_entry["server"], "url": self.url() }] }).to_string()
    }
}
