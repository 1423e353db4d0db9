//! Runs an exec plugin and reads its `ExecCredential`. Its stdout never reaches an error.

use std::{path::Path, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};
use tokio::{process::Command, sync::watch};

use super::{
    Credential, LoginPrompt,
    process::{self, SearchPath},
    scrub,
};
use crate::{
    Error, ErrorCode, Result,
    kubeconfig::{Endpoint, Exec, Identity, secret_arguments},
};

const MAX_REMARKS: usize = 4000;

pub fn name(exec: &Exec) -> String {
    Path::new(&exec.command).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Shows a login as under way for as long as it lives.
struct Prompting<'a>(&'a watch::Sender<Option<LoginPrompt>>);

impl Drop for Prompting<'_> {
    fn drop(&mut self) {
        self.0.send_replace(None);
    }
}

pub async fn run(
    exec: &Exec,
    cluster: Option<&Endpoint>,
    search: &SearchPath,
    limit: Duration,
    prompt: &watch::Sender<Option<LoginPrompt>>,
) -> Result<Credential> {
    let name = name(exec);
    let failed = |cause: &str, remarks: &str| {
        Error::new(ErrorCode::LoginFailed, format!("the login plugin {name} {cause}\n{remarks}").trim_end())
    };
    let prompt = Prompting(prompt);
    let show = |output| drop(prompt.0.send_replace(Some(LoginPrompt { command: name.clone(), output })));
    show(String::new());

    let path = search.for_command(&exec.command).await;
    let Ok(program) = which::which_in(&exec.command, Some(&path), ".") else {
        return Err(failed("was not found, or is not executable", &exec.install_hint));
    };
    let mut command = Command::new(program);
    command.args(&exec.args).env("PATH", path).envs(exec.env.iter().cloned());
    command.env("KUBERNETES_EXEC_INFO", exec_info(exec, cluster).to_string());
    let mut stderr = Vec::new();
    let run = process::run(command, |so_far| {
        stderr = so_far.to_vec();
        // A line still being written could end in half a secret.
        let whole_lines = &so_far[..memchr::memrchr(b'\n', so_far).unwrap_or_default()];
        show(remarks(whole_lines, exec, cluster, &Json::Null));
    });
    let outcome = tokio::time::timeout(limit, run).await;
    let answer = match &outcome {
        Ok(Ok((_, stdout))) => serde_json::from_slice(stdout).unwrap_or_default(),
        _ => Json::Null,
    };
    let remarks = remarks(&stderr, exec, cluster, &answer);
    match outcome {
        Err(_) => Err(failed(&format!("did not finish in {} s", limit.as_secs()), &remarks)),
        Ok(Err(cause)) => Err(failed(&format!("could not be run: {cause}"), &remarks)),
        Ok(Ok((status, _))) if !status.success() => Err(failed(&format!("failed ({status})"), &remarks)),
        Ok(Ok(_)) => match credential(&answer, &exec.api_version) {
            Ok(credential) => Ok(Credential { remarks, ..credential }),
            Err(cause) => Err(failed(cause, &remarks)),
        },
    }
}

fn exec_info(exec: &Exec, cluster: Option<&Endpoint>) -> Json {
    let mut spec = json!({ "interactive": false });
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

fn credential(answer: &Json, api_version: &str) -> Result<Credential, &'static str> {
    if answer["kind"] != "ExecCredential" {
        return Err("did not print an ExecCredential as JSON");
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

/// The end of stderr, without the secrets that the plugin was given or has produced.
fn remarks(stderr: &[u8], exec: &Exec, cluster: Option<&Endpoint>, answer: &Json) -> String {
    // A profile's or a region's name is what makes a message useful, and is no secret.
    let harmless = |name: &str| ["PROFILE", "REGION", "PATH", "HOME"].iter().any(|end| name.ends_with(end));
    let given = exec.env.iter().filter(|(name, _)| !harmless(name)).map(|(_, value)| value.as_str());
    let proxy = cluster.and_then(|endpoint| endpoint.proxy.as_ref()?.password());
    let produced =
        ["token", "clientKeyData"].into_iter().filter_map(|key| answer["status"][key].as_str()).flat_map(str::lines);
    let text = scrub(
        String::from_utf8_lossy(stderr).into_owned(),
        given.chain(secret_arguments(exec)).chain(proxy).chain(produced),
    );
    text[text.ceil_char_boundary(text.len().saturating_sub(MAX_REMARKS))..].trim().to_owned()
}
