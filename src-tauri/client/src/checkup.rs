//! Diagnoses a context stage by stage: the kubeconfig, the network, the login, and what the user may list.

use futures_util::future::try_join_all;
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::untyped::{list, text};
use kubetend_kubeconfig::{ContextInfo, LoginMethod};
use serde_json::{Value as Json, json};

use super::{
    Session, Verb,
    net::{self, with_advice},
};
use crate::{Checkup, ConnectionTest, Stage};

/// A resource whose `list` permission the checkup asks about.
struct CheckedResource {
    group: &'static str,
    plural: &'static str,
    namespaced: bool,
}

/// Pods must come first, because [`Session::list_access`] takes the first answer for theirs.
static CHECKED_RESOURCES: [CheckedResource; 8] = [
    CheckedResource { group: "", plural: "pods", namespaced: true },
    CheckedResource { group: "apps", plural: "deployments", namespaced: true },
    CheckedResource { group: "", plural: "services", namespaced: true },
    CheckedResource { group: "", plural: "configmaps", namespaced: true },
    CheckedResource { group: "", plural: "secrets", namespaced: true },
    CheckedResource { group: "", plural: "events", namespaced: true },
    CheckedResource { group: "", plural: "namespaces", namespaced: false },
    CheckedResource { group: "", plural: "nodes", namespaced: false },
];

/// Where the user may list a resource.
#[derive(Clone, Copy, PartialEq)]
enum ListPermission {
    ClusterWide,
    ContextNamespace,
    Denied,
}

struct ListAccess {
    /// Whether the user may list pods, at least in the context's namespace.
    can_list_pods: bool,
    summary: String,
}

impl Session {
    pub async fn run_checkup(&self, context: &ContextInfo, mut checkup: Checkup) -> Checkup {
        match self.run_stages(context, &mut checkup).await {
            Ok(test) => checkup.connected = Some(test),
            Err(error) => checkup.fail(self.scrub(error)),
        }
        checkup
    }

    async fn run_stages(&self, context: &ContextInfo, checkup: &mut Checkup) -> Result<ConnectionTest> {
        net::check_connection(&self.access.endpoint, self.access.credentials.identity.as_ref(), checkup).await?;
        let test = self.check_login(context, checkup).await?;
        self.check_identity(&test.version, checkup).await;
        match self.list_access(context.default_namespace()).await {
            Ok(access) if access.can_list_pods => checkup.pass(Stage::Access, access.summary),
            Ok(access) => checkup.warn(Stage::Access, access.summary),
            Err(error) => checkup.warn(Stage::Access, format!("The server does not report it: {error}")),
        }
        Ok(test)
    }

    async fn check_login(&self, context: &ContextInfo, checkup: &mut Checkup) -> Result<ConnectionTest> {
        self.cluster.auth.credential(&*self.requester).await?;
        let method = self.describe_login_method(context);
        let test = self
            .test_connection()
            .await
            .map_err(|error| self.diagnose_failed_test(error, method.is_some(), checkup))?;
        match method {
            Some(method) => checkup.pass(Stage::Login, method),
            None => checkup.skip(Stage::Login, "The context sends no credentials"),
        }
        Ok(test)
    }

    /// Returns `None` if the context sends no credentials. Without TLS, none are ever sent.
    fn describe_login_method(&self, context: &ContextInfo) -> Option<String> {
        if !self.access.endpoint.is_tls() {
            return None;
        }
        match context.login {
            LoginMethod::Token => Some("With a token".into()),
            LoginMethod::Certificate => Some("With a client certificate".into()),
            LoginMethod::Password => Some("With a password".into()),
            LoginMethod::Oidc | LoginMethod::Exec => {
                self.cluster.auth.issuer_name().map(|name| format!("Through {name}"))
            }
            _ => None,
        }
    }

    /// Adds advice to the error, and adjusts `checkup` so that the failure is recorded for the right stage.
    fn diagnose_failed_test(&self, error: Error, sends_credentials: bool, checkup: &mut Checkup) -> Error {
        match error.code {
            ErrorCode::InvalidArgument if !self.access.endpoint.is_tls() => {
                // The failure replaces the warning of the TLS stage.
                checkup.steps.pop();
                with_advice("Begin the server's address with https://")(error)
            }
            ErrorCode::Forbidden if !sends_credentials => {
                with_advice("The context sends no credentials; give it a user")(error)
            }
            ErrorCode::Forbidden | ErrorCode::NotFound | ErrorCode::Server => {
                checkup.warn(Stage::Login, "The server has neither accepted nor refused it");
                if error.code == ErrorCode::NotFound {
                    with_advice("No Kubernetes API is there; check the server's path")(error)
                } else {
                    error
                }
            }
            _ => error,
        }
    }

    async fn check_identity(&self, server_version: &str, checkup: &mut Checkup) {
        let minor_version = server_version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        let is_old = minor_version.is_some_and(|minor| minor < 27);
        match self.who_am_i().await {
            Ok(identity) => checkup.pass(Stage::Identity, identity),
            // An old server may answer 403, because it checks the role before it looks for the resource.
            Err(error) if error.code == ErrorCode::NotFound || (is_old && error.code == ErrorCode::Forbidden) => {
                checkup.skip(Stage::Identity, "A server older than Kubernetes 1.27 does not report it");
            }
            Err(error) => checkup.warn(Stage::Identity, format!("The server does not report it: {error}")),
        }
    }

    /// Describes the user and the groups that the server sees.
    async fn who_am_i(&self) -> Result<String> {
        let create_review = async |version: &str| {
            let version = format!("authentication.k8s.io/{version}");
            let review = json!({ "apiVersion": version, "kind": "SelfSubjectReview" });
            self.write(Verb::Create, &format!("/apis/{version}/selfsubjectreviews"), &review).await
        };
        let answer = match create_review("v1").await {
            Err(error) if error.code == ErrorCode::NotFound => create_review("v1beta1").await?,
            answer => answer?,
        };
        let user = &answer.object["status"]["userInfo"];
        let groups: Vec<_> = list(&user["groups"]).iter().take(20).map(text).collect();
        let groups = if groups.is_empty() { "no group".into() } else { groups.join(", ") };
        Ok(self.cluster.auth.scrub(format!("{}, in {groups}", text(&user["username"]))))
    }

    async fn list_access(&self, namespace: &str) -> Result<ListAccess> {
        let reviews: Vec<_> =
            CHECKED_RESOURCES.iter().map(|resource| self.list_permission(resource, namespace)).collect();
        let permissions = try_join_all(reviews).await?;
        let headings = [
            (ListPermission::ClusterWide, "Everywhere".into()),
            (ListPermission::ContextNamespace, format!("In {namespace}")),
            (ListPermission::Denied, format!("Not in {namespace}")),
        ];
        let mut lines = Vec::new();
        for (wanted, heading) in headings {
            let matching = CHECKED_RESOURCES.iter().zip(&permissions).filter(|(_, permission)| **permission == wanted);
            let plurals: Vec<_> = matching.map(|(resource, _)| resource.plural).collect();
            if !plurals.is_empty() {
                lines.push(format!("{heading}: {}", plurals.join(", ")));
            }
        }
        Ok(ListAccess { can_list_pods: permissions[0] != ListPermission::Denied, summary: lines.join("\n") })
    }

    async fn list_permission(&self, resource: &CheckedResource, namespace: &str) -> Result<ListPermission> {
        if self.may_list(resource, "").await? {
            Ok(ListPermission::ClusterWide)
        } else if resource.namespaced && self.may_list(resource, namespace).await? {
            Ok(ListPermission::ContextNamespace)
        } else {
            Ok(ListPermission::Denied)
        }
    }

    async fn may_list(&self, resource: &CheckedResource, namespace: &str) -> Result<bool> {
        let attributes =
            json!({ "verb": "list", "group": resource.group, "resource": resource.plural, "namespace": namespace });
        Ok(self.access_review(attributes).await?["allowed"] == true)
    }

    /// Asks whether the user's role allows an action, and returns the status of the `SelfSubjectAccessReview`.
    /// The request is a POST, but the server stores nothing.
    pub async fn access_review(&self, attributes: Json) -> Result<Json> {
        let spec = json!({ "resourceAttributes": attributes });
        let review =
            json!({ "apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": spec });
        let answer =
            self.write(Verb::Create, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", &review).await?;
        Ok(answer.object["status"].clone())
    }
}
