//! What the app is compared with.

use std::process::{Command, Stdio};

use kubetend_testkit::*;

use crate::measure::*;

/// Milliseconds to the first rows, and PSS five seconds later.
pub fn k9s(home: &Home) -> [f64; 2] {
    home.write("k9s/config.yaml", "k9s:\n  skipLatestRevCheck: true\n");
    let tmux = |args: &[&str]| {
        let mut command = Command::new("tmux");
        command
            .env_clear()
            .env("HOME", home.path(""))
            .env("KUBECONFIG", home.config())
            .env("K9S_CONFIG_DIR", home.path("k9s"))
            .env("LANG", "C.UTF-8");
        // k9s finds the real ~/.kube/cache whatever HOME says.
        command.env("KUBECACHEDIR", home.path("cache"));
        String::from_utf8(
            command.env("PATH", "/usr/bin:/bin").arg("-S").arg(home.path("tmux")).args(args).output().unwrap().stdout,
        )
        .unwrap()
    };
    let program = std::env::var("K9S").expect("K9S must name the program");
    let first_rows = time(|| {
        tmux(&[
            "new-session",
            "-d",
            "-x",
            "180",
            "-y",
            "45",
            &program,
            "--all-namespaces",
            "--splashless",
            "--command",
            "pods",
        ]);
        let start = std::time::Instant::now();
        while !tmux(&["capture-pane", "-p"]).contains(workloads::TEMPLATE_HASH) {
            assert!(start.elapsed().as_secs() < 120, "k9s shows no rows:\n{}", tmux(&["capture-pane", "-p"]));
            rest(0.05);
        }
    });
    rest(5.0);
    let pid = tmux(&["display-message", "-p", "#{pane_pid}"]).trim().parse().unwrap();
    let memory = pss(pid);
    signal(pid, "KILL");
    tmux(&["kill-server"]);
    [first_rows, memory]
}

pub fn kubectl(home: &Home, line: &str) -> f64 {
    time(|| assert!(home.kubectl_command().args(line.split(' ')).stdout(Stdio::null()).status().unwrap().success()))
}

/// Fetches the pages that a table watcher fetches, and parses nothing but the token for the next.
pub fn download(api: &Api) -> f64 {
    time(|| {
        let (mut limit, mut token) = (200, String::new());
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
