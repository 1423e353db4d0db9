//! Runs an exec plugin and reads its `ExecCredential`. Its stdout never reaches an error.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::future::BoxFuture;
use regex::bytes::Regex;
use serde_json::{Value as Json, json};
use tokio::process::Command;
use tokio_util::task::TaskTracker;

use super::{
    Credential, SHORTEST_SECRET,
    login::{Issuer, has_no_terminal},
    scrub,
};
use crate::{
    cluster::{
        environment,
        process::{self, Console, Finished},
    },
    kubeconfig::{Endpoint, Exec, Identity, decode, secret_arguments},
    model::{Error, ErrorCode, Result},
    yaml,
};

const MAX_REMARKS: usize = 4000;

pub struct Plugin {
    pub exec: Exec,
    /// Set if the plugin is told about it.
    pub cluster: Option<Arc<Endpoint>>,
    pub endings: TaskTracker,
}

impl Issuer for Plugin {
    fn name(&self) -> String {
        Path::new(&self.exec.command).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn is_interactive(&self) -> bool {
        true
    }

    fn issue<'a>(&'a self, show: &'a (dyn Fn(String) + Sync)) -> BoxFuture<'a, Result<Credential>> {
        Box::pin(self.run(show))
    }

    fn needs_a_terminal(&self) -> bool {
        self.exec.interactive_mode == "Always"
    }

    fn issue_at<'a>(&'a self, console: Console<'a>) -> BoxFuture<'a, Result<Credential>> {
        Box::pin(self.run_at(console))
    }
}

impl Plugin {
    async fn run(&self, show: &(dyn Fn(String) + Sync)) -> Result<Credential> {
        let mut stderr = Vec::new();
        let finished = process::run(self.command(false).await?, &self.endings, |so_far| {
            stderr = so_far.to_vec();
            let text = remarks(so_far, self.secrets());
            show(if so_far.ends_with(b"\n") { text } else { without_half_a_secret(&text, self.secrets()) });
        })
        .await;
        self.read(finished, &stderr)
    }

    async fn run_at(&self, console: Console<'_>) -> Result<Credential> {
        if !self.exec.takes_a_terminal() {
            return Err(has_no_terminal());
        }
        let secrets: Vec<_> = self.secrets().filter(|it| it.len() >= SHORTEST_SECRET).map(regex::escape).collect();
        let secrets = (!secrets.is_empty()).then(|| Regex::new(&secrets.join("|"))).transpose();
        let secrets = secrets.map_err(|_| self.failed("is given more secrets than can be masked", ""))?;
        let mask = |bytes: &[u8]| match &secrets {
            Some(secrets) => secrets.replace_all(bytes, "•••".as_bytes()).into_owned().into(),
            None => bytes.to_vec().into(),
        };
        match process::run_at(console, self.command(true).await?, &self.endings, mask).await {
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {
                Err(Error::stopped("the login was cancelled"))
            }
            finished => self.read(finished, &[]),
        }
    }

    async fn command(&self, interactive: bool) -> Result<Command> {
        let exec = &self.exec;
        let (path, variables) = environment::for_a_plugin(&exec.command).await;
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

    fn read(&self, finished: Finished, stderr: &[u8]) -> Result<Credential> {
        let answer = finished.as_ref().map(|(_, stdout)| answer_in(stdout)).unwrap_or_default();
        let produced = ["token", "clientKeyData"]
            .into_iter()
            .filter_map(|key| answer["status"][key].as_str())
            .flat_map(str::lines);
        let remarks = remarks(stderr, self.secrets().chain(produced));
        match finished {
            Err(cause) => Err(self.failed(&format!("could not be run: {cause}"), &remarks)),
            Ok((status, _)) if !status.success() => Err(self.failed(&format!("failed ({status})"), &remarks)),
            Ok(_) => match credential(&answer, &self.exec.api_version) {
                Ok(credential) => Ok(Credential { remarks, ..credential }),
                Err(cause) => Err(self.failed(cause, &remarks)),
            },
        }
    }

    fn failed(&self, cause: &str, remarks: &str) -> Error {
        Error::new(ErrorCode::LoginFailed, format!("the login plugin {} {cause}\n{remarks}", self.name()).trim_end())
    }

    /// The secrets that it is given.
    fn secrets(&self) -> impl Iterator<Item = &str> {
        // A profile's or a region's name is what makes a message useful, and is no secret.
        let harmless = |name: &str| ["PROFILE", "REGION", "PATH", "HOME"].iter().any(|end| name.ends_with(end));
        let variables = self.exec.env.iter().filter(move |(name, _)| !harmless(name)).map(|(_, value)| value.as_str());
        let proxy = self.cluster.as_ref().and_then(|endpoint| endpoint.proxy.as_ref()?.password());
        variables.chain(secret_arguments(&self.exec)).chain(proxy)
    }
}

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

/// client-go takes YAML too. Null if it is neither that nor JSON.
fn answer_in(stdout: &[u8]) -> Json {
    decode(stdout).and_then(|text| yaml::parse(&text)).map(|tree| tree.to_json()).unwrap_or_default()
}

fn credential(answer: &Json, api_version: &str) -> Result<Credential, &'static str> {
    if !answer.is_object() || answer["kind"].as_str().is_some_and(|kind| !["", "ExecCredential"].contains(&kind)) {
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

/// The end of stderr, without its colours, and with the secrets masked.
fn remarks<'a>(stderr: &[u8], secrets: impl Iterator<Item = &'a str>) -> String {
    static CONTROLS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(?-u)\x1b\[[0-?]*[ -/]*[@-~]").ok());
    let plain = CONTROLS.as_ref().map_or(stderr.into(), |controls| controls.replace_all(stderr, b""));
    let text = scrub(String::from_utf8_lossy(&plain).into_owned(), secrets);
    text[text.ceil_char_boundary(text.len().saturating_sub(MAX_REMARKS))..].trim().to_owned()
}

/// A line that is still being written may end in the beginning of a secret, which masking would miss.
fn without_half_a_secret<'a>(output: &str, secrets: impl Iterator<Item = &'a str>) -> String {
    let output = output.trim_end_matches(char::REPLACEMENT_CHARACTER);
    let begun = |secret: &str| {
        let mut starts = secret.char_indices().rev().map(|(end, _)| secret[..end].trim_end());
        starts.find(|start| output.ends_with(start)).map(str::len)
    };
    let lengths = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET).filter_map(begun);
    output[..output.len() - lengths.max().unwrap_or(0)].trim_end().to_owned()
}
