//! What the app is compared with.

use std::process::{Command, Stdio};

use kubetend_testkit::*;

use crate::measure::*;

/// k9s under tmux, on the pods of all namespaces.
pub struct K9s<'a>(&'a Home);

impl<'a> K9s<'a> {
    /// Also returns the milliseconds to its first rows.
    pub fn start(home: &'a Home) -> (Self, f64) {
        home.write("k9s/config.yaml", "k9s:\n  skipLatestRevCheck: true\n");
        let this = Self(home);
        let program = std::env::var("K9S").expect("K9S must name the program");
        let first_rows = time(|| {
            this.tmux(&["new-session", "-d", "-x", "180", "-y", "45", &program, "-A", "--splashless", "-c", "pods"]);
            this.wait_for("Running", 0.05);
        });
        (this, first_rows)
    }

    /// Milliseconds from entering a command until `text` is on screen.
    pub fn open(&self, command: &str, text: &str) -> f64 {
        self.tmux(&["send-keys", &format!(":{command}")]);
        self.wait_for(&format!("> {command}"), 0.05);
        rest(0.5);
        time(|| {
            self.tmux(&["send-keys", "Enter"]);
            self.wait_for(text, 0.01);
        })
    }

    pub fn pid(&self) -> u32 {
        self.tmux(&["display-message", "-p", "#{pane_pid}"]).trim().parse().unwrap()
    }

    fn wait_for(&self, text: &str, pause: f64) {
        let start = std::time::Instant::now();
        let screen = || self.tmux(&["capture-pane", "-p"]);
        while !screen().contains(text) {
            assert!(start.elapsed().as_secs() < 120, "k9s does not show {text}:\n{}", screen());
            rest(pause);
        }
    }

    fn tmux(&self, args: &[&str]) -> String {
        let home = self.0;
        let mut command = Command::new("tmux");
        command
            .env_clear()
            .env("HOME", home.path(""))
            .env("KUBECONFIG", home.config())
            .env("K9S_CONFIG_DIR", home.path("k9s"))
            .env("LANG", "C.UTF-8");
        // k9s finds the real ~/.kube/cache whatever HOME says.
        command.env("KUBECACHEDIR", home.path("cache"));
        let output = command.env("PATH", "/usr/bin:/bin").arg("-S").arg(home.path("tmux")).args(args).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }
}

impl Drop for K9s<'_> {
    fn drop(&mut self) {
        signal(self.pid(), "KILL");
        self.tmux(&["kill-server"]);
    }
}

/// Milliseconds to the first rows, and PSS five seconds later.
pub fn k9s(home: &Home) -> [f64; 2] {
    let (k9s, first_rows) = K9s::start(home);
    rest(5.0);
    [first_rows, pss(k9s.pid())]
}

pub fn kubectl(home: &Home, line: &str) -> f64 {
    time(|| {
        assert!(home.untuned_kubectl_command().args(line.split(' ')).stdout(Stdio::null()).status().unwrap().success())
    })
}

/// Fetches the table in pages of 16 MiB after a first of 200 rows, and parses nothing but the token for the next.
pub fn download(api: &Api) -> f64 {
    time(|| {
        let mut limit = 200;
        let mut token = String::new();
        loop {
            let page = api
                .send(
                    "GET",
                    &format!("/api/v1/pods?limit={limit}&continue={token}"),
                    "application/json;as=Table;v=v1;g=meta.k8s.io",
                    None,
                )
                .unwrap();
            let head = String::from_utf8_lossy(&page[..page.len().min(1000)]);
            let Some(next) = head.split("\"continue\":\"").nth(1).and_then(|rest| rest.split('"').next()) else {
                break;
            };
            (limit, token) = (((16 << 20) / (page.len() / limit)).min(10_000), next.to_owned());
        }
    })
}
