//! A program's view of a loan: all that it has is the kubeconfig.

use std::{
    fs,
    net::TcpListener,
    path::PathBuf,
    process::{Command, Output},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use crate::{Api, Home, wait_until};

pub struct Borrower {
    pub kubeconfig: PathBuf,
    pub port: u16,
    pub token: String,
    pub authority: String,
    pub api: Api,
}

impl Borrower {
    #[track_caller]
    pub fn new(kubeconfig: &str) -> Self {
        Self::if_lent(kubeconfig).expect("the loan has ended")
    }

    pub fn if_lent(kubeconfig: &str) -> Option<Self> {
        let text = fs::read_to_string(kubeconfig).ok()?;
        let value = |key: &str| text.split_once(key).unwrap().1.lines().next().unwrap().trim_matches([' ', '"', '\'']);
        let server = value("server:");
        let authority = BASE64_STANDARD.decode(value("certificate-authority-data:")).unwrap();
        let authority = String::from_utf8(authority).unwrap();
        let token = value("token:").to_owned();
        let port = server.strip_prefix("https://127.0.0.1:").unwrap().parse().unwrap();
        let api = Api::new(server, Some(&authority), &token);
        Some(Self { kubeconfig: kubeconfig.into(), port, api, token, authority })
    }

    pub fn kubectl_command(&self, home: &Home, line: &str) -> Command {
        let mut command = home.kubectl_command();
        command.env("KUBECONFIG", &self.kubeconfig).args(line.split(' '));
        command
    }

    /// Returns what kubectl prints, as an error if it fails.
    pub fn kubectl(&self, home: &Home, line: &str) -> Result<String, String> {
        let Output { status, stdout, stderr } = self.kubectl_command(home, line).output().unwrap();
        let text = String::from_utf8([stdout, stderr].concat()).unwrap();
        if status.success() { Ok(text) } else { Err(text) }
    }

    /// Asks the server which user the loan's requests come from.
    pub fn user(&self) -> Result<String, String> {
        let review = self.api.json("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", Some(&json!({})))?;
        Ok(review.pointer("/status/userInfo/username").and_then(Json::as_str).unwrap().to_owned())
    }

    /// A child that another test has just forked holds every socket of the process until its `exec`.
    #[track_caller]
    pub fn wait_until_ended(&self) {
        wait_until("the loan's folder to go", || !self.kubeconfig.parent().unwrap().exists());
        wait_until("the loan's port to be free", || TcpListener::bind(("127.0.0.1", self.port)).is_ok());
    }
}
