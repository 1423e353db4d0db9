//! kubectl is the oracle: each set-up is given to it and to us.

mod checkups;
mod logins;
mod network;
mod openssl;
mod redirects;
mod tls;

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_core::*;
use kubetend_testkit::*;

use self::{Expected::*, openssl::Openssl};
use crate::app::*;

/// Shaped as a JWT that expires in 2096, and an administrator's.
const ID_TOKEN: &str = "e30.eyJleHAiOjQwMDAwMDAwMDB9.signature";

/// Each with a part of the sentence that we must give.
#[derive(Clone, Copy)]
enum Expected {
    BothConnect,
    BothRefuse(&'static str),
    /// docs/connecting.md lists each of these.
    OnlyKubectlConnects(&'static str),
}

struct Table {
    cluster: Cluster,
    openssl: Openssl,
    rows: Vec<(String, Json, Json, Expected)>,
    /// Servers that the rows need.
    kept: Vec<Box<dyn std::any::Any>>,
}

impl Table {
    fn row(&mut self, name: &str, cluster: Json, user: Json, expected: Expected) {
        self.rows.push((name.to_owned(), cluster, user, expected));
    }

    fn keep(&mut self, server: impl std::any::Any) {
        self.kept.push(Box::new(server));
    }
}

fn data(text: impl AsRef<[u8]>) -> Json {
    BASE64_STANDARD.encode(text).into()
}

fn admin() -> Json {
    token(ADMIN_TOKEN)
}

/// What is wrong with a row, if anything.
fn judge(cluster: &Json, user: &Json, expected: Expected) -> Option<String> {
    let theirs = Home::default();
    let context = [("a", cluster.clone(), user.clone())];
    theirs.write_config(&context);
    let mut kubectl = theirs.kubectl_command();
    kubectl.envs(["PATH", "SSL_CERT_FILE"].map(|name| (name, std::env::var(name).unwrap())));
    let output = kubectl.args(["get", "namespaces", "--request-timeout=10s"]).output().unwrap();
    let (_home, app) = App::on(&context);
    let ours = app.run(app.list_namespaces("a"));
    let checkup = app.run(app.check_connection("a")).unwrap();
    let is_right = match (expected, output.status.success(), &ours) {
        (BothConnect, true, Ok(names)) => names.contains(&"shop".to_owned()),
        (BothRefuse(words), false, Err(error)) | (OnlyKubectlConnects(words), true, Err(error)) => {
            error.message.contains(words)
        }
        _ => false,
    };
    let said =
        ours.as_ref().err().map(|error| &error.message).into_iter().chain(checkup.steps.iter().map(|it| &it.message));
    let said = said.cloned().collect::<Vec<_>>().join("\n").replace("ExecCredential", "").replace("ChaCha", "");
    let is_a_dump = regex::Regex::new(r"(^|[\s(])([A-Z][a-z]+){2,}\b|\w\(| \{ ").unwrap().is_match(&said);
    (!is_right || is_a_dump || checkup.connected.is_some() != ours.is_ok()).then(|| {
        format!("kubectl: {}\nwe: {said}", String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("connects"))
    })
}

#[test]
fn we_connect_wherever_kubectl_does_and_trust_no_server_that_it_refuses() {
    // In a process of its own, so that both take the same file for the system's authorities.
    if in_child().is_none() {
        let home = Home::default();
        passes(child(&home, "").env("SSL_CERT_FILE", home.path("system.crt")).env_remove("SSL_CERT_DIR"));
        return;
    }
    let openssl = Openssl::default();
    let tokens = format!("{ADMIN_TOKEN},admin,1,system:masters\n{ID_TOKEN},ann,2,system:masters\n");
    let cluster = Cluster::with_flags(&format!(
        "--token-auth-file={} --client-ca-file={}",
        openssl.home.write("tokens", tokens).display(),
        openssl.home.write("clients.crt", tls::client_authorities(&openssl)).display(),
    ));
    let mut table = Table { cluster, openssl, rows: Vec::new(), kept: Vec::new() };
    for add in
        [tls::clients, tls::servers, tls::protocols, logins::plugins, logins::oidc, network::proxies, network::fronts]
    {
        add(&mut table);
    }
    let wrong = table.rows.iter().filter_map(|(name, cluster, user, expected)| {
        judge(cluster, user, *expected).map(|fault| format!("* {name}\n{fault}\n"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{} of {} set-ups:\n{}", wrong.len(), table.rows.len(), wrong.concat());
}
