//! Connects step by step, from the kubeconfig to what the user may list.

use futures_util::future::try_join_all;
use serde_json::{Value as Json, json};

use super::{
    Session, Verb,
    net::{self, advised},
};
use crate::{
    kubeconfig::{ContextInfo, LoginMethod},
    model::{Checkup, ConnectionTest, ErrorCode, Result, Stage},
    object::{list, text},
};

/// By group and plural.
const NAMESPACED: [(&str, &str); 6] =
    [("", "pods"), ("apps", "deployments"), ("", "services"), ("", "configmaps"), ("", "secrets"), ("", "events")];
const GLOBAL: [(&str, &str); 2] = [("", "namespaces"), ("", "nodes")];

/// Where the user may list a kind.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Everywhere,
    Home,
    Nowhere,
}

impl Session {
    pub async fn check_up(&self, context: &ContextInfo, mut checkup: Checkup) -> Checkup {
        match self.take_the_steps(context, &mut checkup).await {
            Ok(test) => checkup.connected = Some(test),
            Err(error) => checkup.fail(self.scrub(error)),
        }
        checkup
    }

    async fn take_the_steps(&self, context: &ContextInfo, checkup: &mut Checkup) -> Result<ConnectionTest> {
        net::trace(&self.access.endpoint, self.access.credentials.identity.as_ref(), checkup).await?;
        self.cluster.auth.credential(&*self.requester).await?;
        let is_tls = self.access.endpoint.is_tls();
        let method = match context.login {
            _ if !is_tls => None,
            LoginMethod::None => None,
            LoginMethod::Token => Some("With a token".into()),
            LoginMethod::Certificate => Some("With a client certificate".into()),
            LoginMethod::Password => Some("With a password".into()),
            LoginMethod::Oidc | LoginMethod::Exec => self.cluster.auth.issuer().map(|name| format!("Through {name}")),
        };
        let test = self.test().await.map_err(|error| match error.code {
            ErrorCode::InvalidArgument if !is_tls => {
                checkup.steps.pop();
                advised("Begin the server's address with https://")(error)
            }
            ErrorCode::Forbidden if method.is_none() => {
                advised("The context sends no credentials; give it a user")(error)
            }
            ErrorCode::Forbidden | ErrorCode::NotFound | ErrorCode::Server => {
                checkup.warn(Stage::Login, "The server has neither accepted nor refused it");
                let is_lost = error.code == ErrorCode::NotFound;
                if is_lost { advised("No Kubernetes API is there; check the server's path")(error) } else { error }
            }
            _ => error,
        })?;
        match method {
            Some(method) => checkup.pass(Stage::Login, method),
            None => checkup.skip(Stage::Login, "The context sends no credentials"),
        }
        let is_old = test.version.split('.').nth(1).and_then(|minor| minor.parse().ok()).is_some_and(|it: u32| it < 27);
        match self.identity().await {
            Ok(identity) => checkup.pass(Stage::Identity, identity),
            // It checks a role before it looks for the resource.
            Err(error) if error.code == ErrorCode::NotFound || is_old && error.code == ErrorCode::Forbidden => {
                checkup.skip(Stage::Identity, "A server older than Kubernetes 1.27 does not say");
            }
            Err(error) => checkup.warn(Stage::Identity, format!("The server does not say: {error}")),
        }
        match self.listable(context.home()).await {
            Ok((true, words)) => checkup.pass(Stage::Access, words),
            Ok((false, words)) => checkup.warn(Stage::Access, words),
            Err(error) => checkup.warn(Stage::Access, format!("The server does not say: {error}")),
        }
        Ok(test)
    }

    async fn identity(&self) -> Result<String> {
        let ask = async |version: &str| {
            let version = format!("authentication.k8s.io/{version}");
            let review = json!({ "apiVersion": version, "kind": "SelfSubjectReview" });
            self.write(Verb::Create, &format!("/apis/{version}/selfsubjectreviews"), &review).await
        };
        let answer = match ask("v1").await {
            Err(error) if error.code == ErrorCode::NotFound => ask("v1beta1").await?,
            answer => answer?,
        };
        let user = &answer.object["status"]["userInfo"];
        let groups: Vec<_> = list(&user["groups"]).iter().take(20).map(text).collect();
        let groups = if groups.is_empty() { "no group".into() } else { groups.join(", ") };
        Ok(self.cluster.auth.scrub(format!("{}, in {groups}", text(&user["username"]))))
    }

    /// Also says whether the context's own pods are among them.
    async fn listable(&self, home: &str) -> Result<(bool, String)> {
        let may = async |(group, resource): (&str, &str), namespace: &str| {
            let attributes = json!({ "verb": "list", "group": group, "resource": resource, "namespace": namespace });
            Ok(self.review(attributes).await?["allowed"] == true)
        };
        let kinds = NAMESPACED.iter().map(|kind| (kind, true)).chain(GLOBAL.iter().map(|kind| (kind, false)));
        let ask = async |(kind, is_namespaced): (&(&'static str, &'static str), bool)| -> Result<_> {
            let reach = if may(*kind, "").await? {
                Reach::Everywhere
            } else if is_namespaced && may(*kind, home).await? {
                Reach::Home
            } else {
                Reach::Nowhere
            };
            Ok((kind.1, reach))
        };
        let questions: Vec<_> = kinds.map(ask).collect();
        let answers = try_join_all(questions).await?;
        let line = |(reach, place): (Reach, String)| {
            let kinds: Vec<_> = answers.iter().filter(|(_, own)| *own == reach).map(|(kind, _)| *kind).collect();
            (!kinds.is_empty()).then(|| format!("{place}: {}", kinds.join(", ")))
        };
        let places = [
            (Reach::Everywhere, "Everywhere".into()),
            (Reach::Home, format!("In {home}")),
            (Reach::Nowhere, format!("Not in {home}")),
        ];
        Ok((answers[0].1 != Reach::Nowhere, places.into_iter().filter_map(line).collect::<Vec<_>>().join("\n")))
    }

    /// Whether the role allows something. A review is a question, and stores nothing.
    pub async fn review(&self, attributes: Json) -> Result<Json> {
        let spec = json!({ "resourceAttributes": attributes });
        let review =
            json!({ "apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": spec });
        let answer =
            self.write(Verb::Create, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", &review).await?;
        Ok(answer.object["status"].clone())
    }
}
