//! Finds the object that each YAML document names, and sorts the documents into the order in which they are applied.

use std::sync::Arc;

use indexmap::IndexMap;
use kubetend_client::Kind;
use kubetend_common::{ErrorCode, Result};
use kubetend_kinds::{
    resources::{CRDS, NAMESPACES, PRIORITY_CLASSES, RUNTIME_CLASSES, SERVICE_ACCOUNTS},
    untyped::{list, meta, text},
};
use kubetend_kubeconfig::yaml::Document;
use serde_json::Value as Json;
use tokio::time::Instant;

use crate::changes::{
    actions::at_line,
    address::{Address, kind_named},
    plan::Plan,
    planner::Planner,
    secret,
};

/// These resources are applied first, group by group, because the server refuses an object that names a missing one.
const APPLIED_FIRST: [&[&str]; 2] = [&[NAMESPACES, CRDS], &[PRIORITY_CLASSES, RUNTIME_CLASSES, SERVICE_ACCOUNTS]];

pub struct Manifest {
    pub address: Address,
    pub source: Arc<Document>,
    /// The same object in a version that the server serves now. It is set if a CRD in the text defines the manifest's
    /// version, which may not be served yet.
    pub in_served_version: Option<Address>,
}

/// Resolves and sorts the documents. If `namespace` is given, every object must be in it, as with kubectl.
pub async fn read(
    planner: &Planner,
    documents: Vec<Document>,
    namespace: Option<&str>,
    plan: &mut Plan,
) -> Result<Vec<Manifest>> {
    let kinds_since = |since| planner.client.read(move |session| async move { session.kinds(since).await });
    let mut served = kinds_since(None).await?;
    if documents.iter().any(|document| kind_named(&document.json, &served.kinds).is_none()) {
        served = kinds_since(Some(Instant::now())).await?;
    }
    let defined: Vec<_> = documents.iter().flat_map(|document| defined_by(&document.json)).collect();
    let resolver = ManifestResolver {
        served: &served.kinds,
        defined: &defined,
        namespace,
        default_namespace: &planner.default_namespace,
    };

    let mut manifests = IndexMap::new();
    for document in documents {
        let manifest = resolver.resolve(document)?;
        planner.check_scope(&manifest.address)?;
        let line = manifest.source.line();
        let key = (manifest.address.argument(), manifest.address.namespace.clone());
        if let Some(earlier) = manifests.insert(key, manifest) {
            let title = earlier.address.title();
            let first = earlier.source.line();
            plan.warn(format!("{title} is in the text twice. Line {line} is applied, and line {first} is not."));
        }
    }
    let mut manifests: Vec<_> = manifests.into_values().collect();
    manifests
        .sort_by_key(|it| APPLIED_FIRST.iter().position(|kinds| it.address.is(kinds)).unwrap_or(APPLIED_FIRST.len()));
    Ok(manifests)
}

struct ManifestResolver<'a> {
    served: &'a [Kind],
    /// The kinds that the CRDs in the text define, once for each version.
    defined: &'a [Kind],
    namespace: Option<&'a str>,
    default_namespace: &'a str,
}

impl ManifestResolver<'_> {
    fn resolve(&self, document: Document) -> Result<Manifest> {
        check_header(&document)?;
        let json = &document.json;
        let refuse = |field: &str, cause: String| at_line(document.line_of(field), field, cause);
        let api_version = text(&json["apiVersion"]);

        let served = kind_named(json, self.served);
        let defined = self.defined.iter().find(|kind| kind.api_version() == api_version && json["kind"] == *kind.kind);
        let Some(mut kind) = served.as_ref().or(defined).cloned() else {
            let cause = format!("the cluster has no kind {} in {api_version}", text(&json["kind"]));
            return Err(refuse("kind", cause).with_code(ErrorCode::UnknownResource));
        };
        kind.version = api_version.rsplit('/').next().unwrap_or_default().to_owned();
        let served = served.filter(|served| defined.is_some() && served.version != kind.version);

        let own = Some(meta(json, "namespace")).filter(|own| !own.is_empty() && kind.namespaced);
        if let Some(own) = own
            && let Some(asked) = self.namespace
            && own != asked
        {
            let cause =
                format!("the object's namespace \"{own}\" does not match the namespace \"{asked}\" to apply it to");
            return Err(refuse("metadata.namespace", cause));
        }
        let namespace = own.or(self.namespace).unwrap_or(self.default_namespace);
        let address =
            Address::new(kind, namespace, meta(json, "name")).map_err(|it| refuse("metadata.name", it.message))?;
        if secret::is_secret(&address)
            && let Some(field) = secret::still_hidden(json)
        {
            return Err(refuse(&field, format!("{field} is {}, which is not its value", secret::HIDDEN)));
        }
        let in_served_version = served.map(|kind| Address { kind, ..address.clone() });
        Ok(Manifest { address, source: Arc::new(document), in_served_version })
    }
}

fn check_header(document: &Document) -> Result<()> {
    let refuse = |field: &str, cause: String| Err(at_line(document.line_of(field), field, cause));
    if !document.json.is_object() {
        return refuse("", "this is not an object".into());
    }
    for field in ["apiVersion", "kind", "metadata.name", "metadata.namespace"] {
        match document.json.pointer(&format!("/{}", field.replace('.', "/"))).unwrap_or(&Json::Null) {
            Json::String(value) if !value.is_empty() => {}
            Json::Null | Json::String(_) if field == "metadata.namespace" => {}
            Json::Null | Json::String(_) => return refuse(field, format!("{field} is missing")),
            _ => return refuse(field, format!("{field} must be text; put it in quotes")),
        }
    }
    Ok(())
}

/// Returns a kind for each version of a CRD, and none for any other object.
fn defined_by(crd: &Json) -> Vec<Kind> {
    if crd["kind"] != "CustomResourceDefinition" {
        return Vec::new();
    }
    let spec = &crd["spec"];
    let resource = format!("{}.{}", text(&spec["names"]["plural"]), text(&spec["group"]));
    let kind = |version: &Json| {
        let mut kind = Kind::new(&resource, text(&version["name"]), text(&spec["names"]["kind"]));
        kind.namespaced = spec["scope"] == "Namespaced";
        kind.scalable = version["subresources"]["scale"].is_object();
        kind
    };
    list(&spec["versions"]).iter().map(kind).collect()
}
