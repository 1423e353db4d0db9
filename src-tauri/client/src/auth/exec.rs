//! Runs an exec plugin and reads its `ExecCredential`. No error message quotes the plugin's stdout.

use std::{
    io,
    path::Path,
    sync::{Arc, LazyLock},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::future::BoxFuture;
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kubeconfig::{Endpoint, Exec, Identity, decode, secret_arguments, yaml};
use regex::bytes::Regex;
use serde_json::{Value as Json, json};
use tokio::process::Command;
use tokio_util::task::TaskTracker;

use super::{
    Credential, MIN_SECRET_LEN,
    login::{Issuer, terminal_unsupported_error},
    scrub,
};
use crate::{
    environment::{self, PluginEnvironment},
    process::{self, Console, Output, StreamMasker},
};

const MAX_SHOWN_STDERR: usize = 4000;

pub struct ExecPlugin {
    pub exec: Exec,
    /// This is set only if the plugin has `provideClusterInfo`.
    pub cluster: Option<Arc<Endpoint>>,
    pub cleanup_tasks: TaskTracker,
}

impl Issuer for ExecPlugin {
    fn name(&self) -> String {
        Path::new(&self.exec.command).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn is_interactive(&self) -> bool {
        true
    }

    fn issue<'a>(&'a self, show: &'a (dyn Fn(String) + Sync)) -> BoxFuture<'a, Result<Credential>> {
        Box::pin(self.run(show))
    }

    fn needs_terminal(&self) -> bool {
        self.exec.interactive_mode == "Always"
    }

    fn issue_on_terminal<'a>(&'a self, console: Console<'a>) -> BoxFuture<'a, Result<Credential>> {
        Box::pin(self.run_on_terminal(console))
    }
}

impl ExecPlugin {
    async fn run(&self, show: &(dyn Fn(String) + Sync)) -> Result<Credential> {
        let mut stderr = Vec::new();
        let on_stderr = |so_far: &[u8]| {
            stderr = so_far.to_vec();
            let text = clean_stderr(so_far, self.secrets());
            show(if so_far.ends_with(b"\n") { text } else { trim_partial_secret(&text, self.secrets()) });
        };
        let output = process::run(self.command(false).await?, &self.cleanup_tasks, on_stderr).await;
        self.read_credential(output, &stderr)
    }

    async fn run_on_terminal(&self, console: Console<'_>) -> Result<Credential> {
        if !self.exec.is_interactive() {
            return Err(terminal_unsupported_error());
        }
        let masker = self.masker()?;
        match process::run_on_terminal(console, self.command(true).await?, &self.cleanup_tasks, masker).await {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Err(Error::stopped("the login was cancelled")),
            output => self.read_credential(output, &[]),
        }
    }

    async fn command(&self, interactive: bool) -> Result<Command> {
        let exec = &self.exec;
        let PluginEnvironment { path, variables } = environment::for_plugin(&exec.command).await;
        let Ok(program) = which::which_in(&exec.command, Some(&path), ".") else {
            let message =
                format!("the login plugin {} was not found, or is not executable\n{}", exec.command, exec.install_hint);
            return Err(Error::new(ErrorCode::LoginFailed, message.trim_end()));
        };
        let mut command = Command::new(program);
        command.args(&exec.args).envs(variables).env("PATH", path);
        if interactive {
            command.env("TERM", "xterm-256color");
        }
        let info = exec_info(exec, self.cluster.as_deref(), interactive);
        command.envs(exec.env.iter().cloned()).env("KUBERNETES_EXEC_INFO", info.to_string());
        Ok(command)
    }

    fn read_credential(&self, output: io::Result<Output>, stderr: &[u8]) -> Result<Credential> {
        let answer = output.as_ref().map(|output| parse_stdout(&output.stdout)).unwrap_or_default();
        let issued_secrets = ["token", "clientKeyData"]
            .into_iter()
            .filter_map(|key| answer["status"][key].as_str())
            .flat_map(str::lines);
        let stderr = clean_stderr(stderr, self.secrets().chain(issued_secrets));
        let status = output.map_err(|cause| self.error(&format!("could not be run: {cause}"), &stderr))?.status;
        if !status.success() {
            return Err(self.error(&format!("failed ({status})"), &stderr));
        }
        let credential = to_credential(&answer, &self.exec.api_version).map_err(|cause| self.error(cause, &stderr))?;
        Ok(Credential { stderr, ..credential })
    }

    fn error(&self, cause: &str, stderr: &str) -> Error {
        Error::new(ErrorCode::LoginFailed, format!("the login plugin {} {cause}\n{stderr}", self.name()).trim_end())
    }

    /// Returns the values that the plugin is given and that must be masked in its output.
    fn secrets(&self) -> impl Iterator<Item = &str> {
        // The name of a profile or a region is not secret, and is what makes a message useful.
        let is_public = |name: &str| ["PROFILE", "REGION", "PATH", "HOME"].iter().any(|suffix| name.ends_with(suffix));
        let variables = self.exec.env.iter().filter(move |(name, _)| !is_public(name)).map(|(_, value)| value.as_str());
        let proxy_password = self.cluster.as_ref().and_then(|endpoint| endpoint.proxy.as_ref()?.password());
        variables.chain(secret_arguments(&self.exec)).chain(proxy_password)
    }

    fn masker(&self) -> Result<StreamMasker> {
        let secrets = self.secrets().filter(|secret| secret.len() >= MIN_SECRET_LEN).map(str::to_owned);
        StreamMasker::new(secrets.collect()).map_err(|_| self.error("is given more secrets than can be masked", ""))
    }
}

/// Builds the value of `KUBERNETES_EXEC_INFO`.
fn exec_info(exec: &Exec, cluster: Option<&Endpoint>, interactive: bool) -> Json {
    let mut spec = json!({ "interactive": interactive });
    if let Some(endpoint) = cluster {
        let mut cluster = json!({
            "server": endpoint.server.as_str().trim_end_matches('/'),
            "tls-server-name": endpoint.tls_server_name,
            "insecure-skip-tls-verify": endpoint.insecure,
            "certificate-authority-data": endpoint.ca.as_ref().map(|ca| BASE64_STANDARD.encode(ca)),
            "proxy-url": endpoint.proxy.as_ref().map(|proxy| proxy.as_str().trim_end_matches('/')),
            "disable-compression": endpoint.disable_compression,
            "config": endpoint.exec_config.as_deref().and_then(|config| serde_json::from_str::<Json>(config).ok()),
        });
        if let Some(fields) = cluster.as_object_mut() {
            fields.retain(|_, value| !value.is_null() && *value != "" && *value != false);
        }
        spec["cluster"] = cluster;
    }
    json!({ "apiVersion": exec.api_version, "kind": "ExecCredential", "spec": spec })
}

/// Accepts YAML as well as JSON, as client-go does. Returns null if the output is neither.
fn parse_stdout(stdout: &[u8]) -> Json {
    decode(stdout).and_then(|text| yaml::parse(&text)).map(|tree| tree.to_json()).unwrap_or_default()
}

fn to_credential(answer: &Json, api_version: &str) -> Result<Credential, &'static str> {
    let is_other_kind = answer["kind"].as_str().is_some_and(|kind| !["", "ExecCredential"].contains(&kind));
    if !answer.is_object() || is_other_kind {
        return Err("did not print an ExecCredential: its whole output must be one, in JSON or YAML");
    }
    if answer["apiVersion"] != api_version {
        return Err("answered in another apiVersion than the kubeconfig names");
    }
    let field = |key: &str| answer["status"][key].as_str().filter(|text| !text.is_empty());
    let identity = match (field("clientCertificateData"), field("clientKeyData")) {
        (Some(certificate), Some(key)) => {
            Some(Identity { certificate: certificate.to_owned().into(), key: key.to_owned().into() })
        }
        (None, None) if field("token").is_some() => None,
        _ => return Err("gave neither a token nor a certificate with its key"),
    };
    let token = field("token").unwrap_or_default();
    if token.chars().any(char::is_control) {
        return Err("gave a token that holds a control character");
    }
    let expiry = field("expirationTimestamp").map(str::parse::<jiff::Timestamp>).transpose();
    let expiry = expiry.map_err(|_| "gave an expirationTimestamp that is not an RFC 3339 time")?;
    Ok(Credential { identity, expires_at: expiry.map(|at| at.as_millisecond()), ..Credential::bearer(token) })
}

/// Returns the end of stderr, with ANSI escape sequences removed and the secrets masked.
fn clean_stderr<'a>(stderr: &[u8], secrets: impl Iterator<Item = &'a str>) -> String {
    static ANSI_ESCAPES: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(?-u)\x1b\[[0-?]*[ -/]*[@-~]").ok());
    let plain = ANSI_ESCAPES.as_ref().map_or(stderr.into(), |escapes| escapes.replace_all(stderr, b""));
    let text = scrub(String::from_utf8_lossy(&plain).into_owned(), secrets);
    let start = text.ceil_char_boundary(text.len().saturating_sub(MAX_SHOWN_STDERR));
    text[start..].trim().to_owned()
}

/// Removes the beginning of a secret from the end of `output`. A line that is still being written may end in one,
/// and masking finds only whole secrets.
fn trim_partial_secret<'a>(output: &str, secrets: impl Iterator<Item = &'a str>) -> String {
    let output = output.trim_end_matches(char::REPLACEMENT_CHARACTER);
    let longest_prefix_at_end = |secret: &str| {
        let mut prefixes = secret.char_indices().rev().map(|(end, _)| secret[..end].trim_end());
        prefixes.find(|prefix| output.ends_with(prefix)).map(str::len)
    };
    let maskable = secrets.filter(|secret| secret.len() >= MIN_SECRET_LEN);
    let partial_len = maskable.filter_map(longest_prefix_at_end).max().unwrap_or(0);
    output[..output.len() - partial_len].trim_end().to_owned()
}
