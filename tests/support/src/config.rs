//! A temporary home folder with a kubeconfig, and kubectl pointed at it.

use std::{fs, path::PathBuf, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::{Cluster, tool};

pub struct Home(TempDir);

impl Default for Home {
    fn default() -> Self {
        Self(tempfile::Builder::new().prefix("kubetend-home-").tempdir().unwrap())
    }
}

impl Home {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn config(&self) -> PathBuf {
        self.path("config")
    }

    /// Writes in place, making folders as needed.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn write_script(&self, name: &str, body: &str) -> PathBuf {
        // Written by another process: a file that one of our forks still has open cannot be run.
        let draft = self.write(&format!("{name}.draft"), format!("#!/bin/sh\n{body}\n"));
        let path = self.path(name);
        assert!(Command::new("install").arg(draft).arg(&path).status().unwrap().success());
        path
    }

    /// A user whose login plugin gives an administrator's token that lasts two seconds at most. Each run
    /// adds a line to the file `runs`. While the file `wait` exists, it shows "Enter ABCD" and waits.
    pub fn short_lived_login(&self) -> Json {
        let version = "client.authentication.k8s.io/v1";
        let status = json!({ "token": crate::ADMIN_TOKEN, "expirationTimestamp": "%s" });
        let answer = json!({ "apiVersion": version, "kind": "ExecCredential", "status": status });
        let script = format!(
            "cd \"$(dirname \"$0\")\"; echo run >> runs
            [ -e wait ] && echo 'Enter ABCD' >&2
            while [ -e wait ]; do sleep 0.05; done
            printf '{answer}' $(date -u -d '2 sec' +%FT%TZ)"
        );
        json!({ "exec": { "apiVersion": version, "command": self.write_script("plugin", &script), "interactiveMode": "Never" } })
    }

    /// A user whose login plugin asks on its terminal for the password `sesame`, and then gives an
    /// administrator's token. Each run adds its process id to the file `runs`.
    pub fn password_login(&self, mode: &str) -> Json {
        let version = "client.authentication.k8s.io/v1";
        let answer =
            json!({ "apiVersion": version, "kind": "ExecCredential", "status": { "token": crate::ADMIN_TOKEN } });
        let script = format!(
            "cd \"$(dirname \"$0\")\"; echo $$ >> runs; echo \"$KUBERNETES_EXEC_INFO\" > info
            stty -echo || exit 2
            printf 'Password: ' > /dev/tty; read -r password; echo >&2
            [ \"$password\" = sesame ] || {{ echo Sorry >&2; exit 1; }}
            echo \"Welcome $API_KEY, at $(stty size)\" >&2
            echo '{answer}'"
        );
        json!({ "exec": { "apiVersion": version, "command": self.write_script("ask", &script), "interactiveMode": mode } })
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Gives each context a cluster and a user of its own name. The first is the current one.
    pub fn write_config(&self, contexts: &[(&str, Json, Json)]) {
        self.write("config", Self::config_text(contexts));
    }

    pub fn config_text(contexts: &[(&str, Json, Json)]) -> String {
        let list = |entry: &dyn Fn(&str, &Json, &Json) -> Json| {
            contexts.iter().map(|(name, cluster, user)| entry(name, cluster, user)).collect::<Json>()
        };
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": contexts.first().map(|(name, ..)| name),
            "clusters": list(&|name, cluster, _| json!({ "name": name, "cluster": cluster })),
            "users": list(&|name, _, user| json!({ "name": name, "user": user })),
            "contexts": list(&|name, _, _| json!({ "name": name, "context": { "cluster": name, "user": name } })),
        });
        serde_json::to_string_pretty(&config).unwrap()
    }

    pub fn current_context(&self) -> Option<String> {
        let config = self.read("config");
        let line = config.split_once("current-context")?.1.lines().next()?;
        let name = line.trim_start_matches(['"', ':', ' ']).split('"').next()?.trim_end_matches(',');
        Some(name.to_owned()).filter(|name| !["", "null"].contains(&&**name))
    }

    pub fn kubectl_command(&self) -> Command {
        let mut command = self.untuned_kubectl_command();
        // Garbage collection takes nearly half the time of a short run.
        command.env("GOGC", "off").env("GOMEMLIMIT", "500MiB");
        command
    }

    /// As users run it, for the benchmark.
    pub fn untuned_kubectl_command(&self) -> Command {
        let mut command = Command::new(tool("kubectl"));
        command.env_clear().env("HOME", self.0.path()).env("KUBECONFIG", self.config()).current_dir(self.0.path());
        command
    }

    /// Takes the arguments as one line, parted by spaces. Must succeed.
    #[track_caller]
    pub fn kubectl(&self, line: &str) -> String {
        let output = self.kubectl_command().args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "kubectl {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Cluster {
    /// Its entry in a kubeconfig.
    pub fn entry(&self) -> Json {
        self.entry_at(&self.api.url)
    }

    pub fn entry_at(&self, server: &str) -> Json {
        json!({ "server": server, "certificate-authority-data": BASE64_STANDARD.encode(&self.authority.pem) })
    }

    /// A context for [`Home::write_config`], with an administrator's token.
    pub fn context<'a>(&self, name: &'a str) -> (&'a str, Json, Json) {
        (name, self.entry(), json!({ "token": crate::ADMIN_TOKEN }))
    }
}
