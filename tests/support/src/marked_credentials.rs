//! A kubeconfig with a marker in every credential field, and servers and plugins that echo them.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::{Home, ScriptedServer};

pub struct MarkedCredentials(ScriptedServer);

impl MarkedCredentials {
    pub const BROKEN_FILES: [&str; 4] = [
        "users:\n- name: a\n  user:\n    token: MARKER-1\n   password: MARKER-2\n",
        "users:\n- name: a\n  user: MARKER-3\n- MARKER-4\n",
        "users:\n- name: a\n  user: {client-key-data: MARKER-5!, token: [MARKER-6]}\n",
        "users:\n- name: a\n  user: {token: *MARKER-7}\nkind: MARKER-8\n",
    ];

    pub fn start() -> Self {
        Self(ScriptedServer::start(|exchange| {
            let echo = format!("echo: {} {}", exchange.header("authorization").unwrap_or_default(), exchange.body);
            match &*exchange.target {
                "/token" => {
                    exchange.json(400, &json!({ "error": "MARKER-refresh is revoked", "error_description": echo }))
                }
                "/.well-known/openid-configuration" => exchange.json(
                    200,
                    &json!({ "token_endpoint": format!("https://{}/token", exchange.header("host").unwrap()) }),
                ),
                _ => exchange.json(403, &json!({ "message": echo })),
            }
        }))
    }

    /// Every one of its contexts fails, each in another way.
    pub fn write_config(&self, home: &Home) {
        let data = |text| BASE64_STANDARD.encode(text);
        let exec = |name: &str, body: &str| {
            let command = home.write_script(name, body);
            let env = json!([{ "name": "API_KEY", "value": "MARKER-env" }]);
            let args = ["--client-secret=MARKER-arg", "--password", "MARKER-next"];
            json!({ "exec": { "apiVersion": "client.authentication.k8s.io/v1beta1", "command": command, "args": args, "env": env } })
        };
        let credential = |status: &str| {
            format!(
                r#"echo '{{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{status}}}'"#
            )
        };
        let oidc = json!({
            "idp-issuer-url": self.0.url(), "idp-certificate-authority-data": data(&*self.0.authority.pem), "client-id": "app",
            "client-secret": "MARKER-client", "id-token": "MARKER-id", "refresh-token": "MARKER-refresh",
        });
        let users = [
            ("token", json!({ "token": "MARKER-token" })),
            ("newline", json!({ "token": "MARKER-token\n" })),
            ("file", json!({ "tokenFile": home.write("token", "MARKER-file") })),
            ("basic", json!({ "username": "me", "password": "MARKER-password" })),
            (
                "key",
                json!({ "client-certificate-data": data("MARKER-certificate"), "client-key-data": data("-----BEGIN MARKER-----\nMARKER") }),
            ),
            ("oidc", json!({ "auth-provider": { "name": "oidc", "config": oidc } })),
            ("exec-fails", exec("fails", "echo MARKER-stdout; echo given \"$@\" $API_KEY >&2; exit 1")),
            ("exec-garbles", exec("garbles", "echo '{\"token\": MARKER-stdout'")),
            (
                "exec-bad-time",
                exec("bad-time", &credential(r#"{"token":"MARKER-out","expirationTimestamp":"MARKER-time"}"#)),
            ),
            ("exec-refused", exec("refused", &credential(r#"{"token":"MARKER-out"}"#))),
        ];
        let with_password = |scheme: &str| self.0.url().replace("https://", &format!("{scheme}://me:MARKER-url@"));
        let clusters = [
            ("server", json!({ "server": with_password("https") })),
            ("bad-server", json!({ "server": "https://me:MARKER/url@cluster.invalid" })),
            ("proxy", json!({ "server": self.0.url(), "proxy-url": with_password("http") })),
            ("bad-proxy", json!({ "server": self.0.url(), "proxy-url": with_password("ftp") })),
        ];
        let contexts = users
            .map(|(name, user)| (name, self.0.entry(), user))
            .into_iter()
            .chain(clusters.map(|(name, cluster)| (name, cluster, json!({}))));
        home.write_config(&contexts.collect::<Vec<_>>());
    }

    #[track_caller]
    pub fn assert_kept(text: &str) {
        for marker in ["MARKER".to_owned(), BASE64_STANDARD.encode("MARKER")] {
            if let Some(at) = text.to_lowercase().find(&marker.to_lowercase()) {
                panic!(
                    "a credential leaked: {}",
                    String::from_utf8_lossy(&text.as_bytes()[at.saturating_sub(200)..text.len().min(at + 50)])
                );
            }
        }
    }
}
