//! Identifies one object in a cluster, builds its API paths, and reads it.

use kubetend_client::{Kind, Session, escape, name_selector};
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::{
    effects::ChangeSubject,
    resources::PODS,
    untyped::{api_group, meta, text},
};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tokio::time::Instant;

use super::ObjectRef;

#[derive(Clone, Serialize, Deserialize)]
pub struct Address {
    pub kind: Kind,
    /// This is `None` for a cluster-scoped kind.
    pub namespace: Option<String>,
    pub name: String,
    /// The subresource that is written. `None` stands for the object itself.
    pub(super) subresource: Option<Subresource>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Subresource {
    Scale,
    EphemeralContainers,
    Status,
}

/// Stands in for the resource of a Helm release, which is no object of the cluster.
const HELM_RELEASE: &str = "helm";

/// The kind that an object or an owner reference names, in the version that the server prefers.
pub(super) fn kind_named(object: &Json, kinds: &[Kind]) -> Option<Kind> {
    kinds.iter().find(|kind| kind.group == api_group(object) && object["kind"] == *kind.kind).cloned()
}

/// Checks only that the name can be part of a path, since some kinds, such as Roles, allow spaces and colons.
fn check_name(what: &str, name: &str) -> Result<()> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '%']) || name.len() > 1024 {
        return Err(Error::invalid(format!("\"{}\" is not a valid {what}", name.chars().take(80).collect::<String>())));
    }
    Ok(())
}

impl Address {
    pub(super) fn new(kind: Kind, namespace: &str, name: &str) -> Result<Self> {
        let namespace = kind.namespaced.then(|| namespace.to_owned());
        if let Some(namespace) = &namespace {
            check_name("namespace", namespace)?;
        }
        check_name("name", name)?;
        Ok(Self { kind, namespace, name: name.to_owned(), subresource: None })
    }

    pub(super) fn of_pod(pod: &Json) -> Self {
        let kind = Kind::new(PODS, "v1", "Pod");
        Self { kind, namespace: Some(meta(pod, "namespace").into()), name: meta(pod, "name").into(), subresource: None }
    }

    pub(super) fn of_helm_release(namespace: &str, name: &str) -> Result<Self> {
        Self::new(Kind::new(HELM_RELEASE, "", "Helm release"), namespace, name)
    }

    /// Resolves the kind of a manifest by discovery, and keeps the manifest's version.
    pub async fn of_manifest(session: &Session, manifest: &Json, default_namespace: &str) -> Result<Self> {
        let find = async |since| Ok::<_, Error>(kind_named(manifest, &session.kinds(since).await?.kinds));
        let kind = match find(None).await? {
            None => find(Some(Instant::now())).await?,
            kind => kind,
        };
        let api_version = text(&manifest["apiVersion"]);
        let mut kind = kind.ok_or_else(|| {
            let message = format!("the cluster has no kind {} in {api_version}", text(&manifest["kind"]));
            Error::new(ErrorCode::UnknownResource, message)
        })?;
        kind.version = api_version.rsplit('/').next().unwrap_or_default().into();
        let namespace = Some(meta(manifest, "namespace")).filter(|it| !it.is_empty()).unwrap_or(default_namespace);
        Self::new(kind, namespace, meta(manifest, "name"))
    }

    /// Resolves the resource's name by discovery. An object that names no namespace gets `default_namespace`.
    pub async fn of(session: &Session, object: &ObjectRef, default_namespace: &str) -> Result<Self> {
        let namespace = object.namespace.as_deref().filter(|it| !it.is_empty()).unwrap_or(default_namespace);
        Self::new(session.resolve(&object.resource, false).await?, namespace, &object.name)
    }

    pub(super) fn is(&self, resources: &[&str]) -> bool {
        resources.contains(&self.kind.resource.as_str())
    }

    /// Compares resource, namespace and name, and ignores the API version and the subresource.
    pub(super) fn is_same_object(&self, other: &Self) -> bool {
        self.name == other.name && self.namespace == other.namespace && self.kind.resource == other.kind.resource
    }

    pub(super) fn is_helm_release(&self) -> bool {
        self.is(&[HELM_RELEASE])
    }

    pub(super) fn is_status(&self) -> bool {
        self.subresource == Some(Subresource::Status)
    }

    pub(super) fn is_scale(&self) -> bool {
        self.subresource == Some(Subresource::Scale)
    }

    pub(super) fn subject(&self) -> ChangeSubject {
        ChangeSubject {
            resource: self.kind.resource.clone(),
            kind: self.kind.kind.clone(),
            namespace: self.namespace.clone().unwrap_or_default(),
            name: self.name.clone(),
            title: self.title(),
            is_scalable: self.kind.scalable,
            is_scale_only: self.is_scale(),
            is_changed_by_helm: false,
        }
    }

    pub(super) fn without_subresource(&self) -> Self {
        Self { subresource: None, ..self.clone() }
    }

    /// Returns the name that messages use, such as `Deployment shop/web`.
    pub(super) fn title(&self) -> String {
        let namespace = self.namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        format!("{} {namespace}{}", self.kind.kind, self.name)
    }

    /// Returns the object as an argument of kubectl, such as `deployments.apps/web`.
    pub(super) fn argument(&self) -> String {
        format!("{}/{}", self.kind.resource, self.name)
    }

    pub(super) fn collection(&self) -> String {
        self.kind.list_path(self.namespace.as_deref())
    }

    /// The path of another kind's objects in the same namespace.
    pub(super) fn path_in_same_namespace(&self, base_path: &str, plural: &str) -> String {
        let namespace = self.namespace.as_ref().map(|it| format!("/namespaces/{}", escape(it))).unwrap_or_default();
        format!("{base_path}{namespace}/{plural}")
    }

    pub fn path(&self) -> String {
        let subresource = match self.subresource {
            None => "",
            Some(Subresource::Scale) => "/scale",
            Some(Subresource::EphemeralContainers) => "/ephemeralcontainers",
            Some(Subresource::Status) => "/status",
        };
        format!("{}/{}{subresource}", self.collection(), escape(&self.name))
    }

    /// Reads the object, or returns `None` if it does not exist. If the role may not `get` it, this tries `list`.
    pub(super) async fn find(&self, session: &Session) -> Result<Option<Json>> {
        // A pod shows its ephemeral containers, also to a role that may not read that subresource.
        let path = if self.is_scale() { self.path() } else { self.without_subresource().path() };
        match session.get_json::<Json>(&path).await {
            Ok(object) if !object["metadata"].is_object() => {
                Err(Error::new(ErrorCode::Server, format!("the server's reply is not {}", self.title())))
            }
            Err(error) if error.code == ErrorCode::NotFound => Ok(None),
            Err(error) if error.code == ErrorCode::Forbidden && !self.is_scale() => {
                self.find_by_listing(session).await.or(Err(error))
            }
            outcome => outcome.map(Some),
        }
    }

    async fn find_by_listing(&self, session: &Session) -> Result<Option<Json>> {
        let path = format!("{}?fieldSelector={}", self.collection(), escape(&name_selector(&self.name)));
        let mut object = items(session, &path).await?.into_iter().find(|it| it["metadata"]["name"] == *self.name);
        if let Some(object) = &mut object {
            object["apiVersion"] = self.kind.api_version().into();
            object["kind"] = self.kind.kind.as_str().into();
        }
        Ok(object)
    }

    /// Returns `found`. It fails if the object does not exist, or if its uid differs from the given one.
    pub(super) fn require<T: std::borrow::Borrow<Json>>(&self, found: Option<T>, uid: Option<&str>) -> Result<T> {
        let found = found.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("{} does not exist", self.title())))?;
        if uid.is_some_and(|uid| !uid.is_empty() && uid != meta(found.borrow(), "uid")) {
            return Err(Error::conflict(format!(
                "{} was deleted and recreated, so it is another object",
                self.title()
            )));
        }
        Ok(found)
    }
}

pub(super) async fn items(session: &Session, path: &str) -> Result<Vec<Json>> {
    let mut list: Json = session.get_json(path).await?;
    match list.get_mut("items").map(Json::take) {
        Some(Json::Array(items)) => Ok(items.into_iter().filter(|item| item["metadata"].is_object()).collect()),
        Some(Json::Null) => Ok(Vec::new()),
        _ => Err(Error::new(ErrorCode::Server, "the server's reply is not a list")),
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// The object `shop/web` of any resource.
    pub fn address(resource: &str) -> Address {
        let mut address = Address::of_pod(&serde_json::json!({ "metadata": { "namespace": "shop", "name": "web" } }));
        address.kind.resource = resource.into();
        address.kind.kind = "Object".into();
        address.kind.group = resource.split_once('.').map_or("", |(_, group)| group).into();
        address
    }
}
