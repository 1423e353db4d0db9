//! Reads the credential for a Prometheus from a file or a command.

use std::{path::PathBuf, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use hyper::header::HeaderValue;
use kubetend_client::{environment::for_plugin, run_captured};
use kubetend_common::{Error, ErrorCode, Result, task::blocking};
use kubetend_kubeconfig::decode;
use parking_lot::Mutex;
use tokio::{process::Command, time::timeout};
use tokio_util::task::TaskTracker;

use crate::yaml_folder::YamlFile;

const MAX_TOKEN_BYTES: usize = 1 << 20;
const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, PartialEq)]
pub struct Credential {
    pub source: CredentialSource,
    /// With it, the token is the password of basic authentication. Otherwise it is a bearer token.
    pub username: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum CredentialSource {
    File(PathBuf),
    /// A program and its arguments.
    Command(Vec<String>),
}

#[derive(Clone)]
pub struct Authorization {
    pub header: HeaderValue,
    /// The forms in which a server might echo the credential.
    secret_texts: [String; 2],
}

impl Authorization {
    fn new(token: &str, username: Option<&str>) -> Result<Self> {
        let (scheme, sent) = match username {
            Some(username) => ("Basic", BASE64_STANDARD.encode(format!("{username}:{token}"))),
            None => ("Bearer", token.to_owned()),
        };
        let header = HeaderValue::from_str(&format!("{scheme} {sent}")).ok().filter(|_| !token.is_empty());
        let mut header =
            header.ok_or_else(|| Error::invalid_config("the token for Prometheus is not one line of text"))?;
        header.set_sensitive(true);
        Ok(Self { header, secret_texts: [sent, token.to_owned()] })
    }

    pub fn scrub(&self, text: String) -> String {
        self.secret_texts.iter().fold(text, |text, secret| text.replace(secret, "<hidden>"))
    }
}

/// Keeps a credential from one round to the next, so that its command does not run each time.
pub struct CredentialCache {
    last: Mutex<Option<(Credential, Authorization)>>,
    cleanup_tasks: TaskTracker,
}

impl CredentialCache {
    pub fn new(cleanup_tasks: TaskTracker) -> Self {
        Self { last: Mutex::default(), cleanup_tasks }
    }

    pub fn clear(&self) {
        *self.last.lock() = None;
    }

    pub async fn authorization(&self, credential: &Credential) -> Result<Authorization> {
        let last = self.last.lock().clone().filter(|(cached, _)| cached == credential);
        let token = match (&credential.source, last) {
            (CredentialSource::File(path), _) => read_file(path.clone()).await?,
            (CredentialSource::Command(_), Some((_, authorization))) => return Ok(authorization),
            (CredentialSource::Command(words), None) => self.run(words).await?,
        };
        let authorization = Authorization::new(token.trim(), credential.username.as_deref())?;
        *self.last.lock() = Some((credential.clone(), authorization.clone()));
        Ok(authorization)
    }

    /// An error quotes neither the command nor its output, which may hold a password.
    async fn run(&self, words: &[String]) -> Result<String> {
        let (program, arguments) =
            words.split_first().ok_or_else(|| Error::invalid_config("`tokenCommand` is empty"))?;
        let failed = |cause: String| Error::new(ErrorCode::InvalidConfig, format!("the `tokenCommand` {cause}"));
        let environment = for_plugin(program).await;
        let mut command = Command::new(crate::home_path::expand(program));
        command.args(arguments).envs(environment.variables).env("PATH", environment.path);
        let output = timeout(COMMAND_TIMEOUT, run_captured(command, &[], MAX_TOKEN_BYTES, &self.cleanup_tasks)).await;
        let output = output.map_err(|_| failed("did not finish in a minute".into()))?;
        let output = output.map_err(|error| failed(format!("cannot be run: {error}")))?;
        if !output.status.success() {
            return Err(failed(format!("failed ({}); run it in a terminal to see why", output.status)));
        }
        decode(&output.stdout).map_err(|_| failed("did not print text".into()))
    }
}

async fn read_file(path: PathBuf) -> Result<String> {
    let unreadable = |cause| Error::invalid_config(format!("the `tokenFile` cannot be used: {cause}"));
    blocking(move || YamlFile::at(path).read().map_err(unreadable)).await
}
