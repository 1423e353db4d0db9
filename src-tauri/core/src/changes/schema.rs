//! A kind's fields and their help, from the cluster's OpenAPI.

use std::collections::BTreeMap;

use kubetend_client::{Session, escape};
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::untyped::{list, text};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// A kind's OpenAPI 3 schema.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Schema {
    /// The name of the kind's own definition.
    pub root: String,
    /// That one, and those that it refers to. The last part of a `$ref` is a name here.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub definitions: BTreeMap<String, Json>,
}

#[derive(Deserialize)]
struct OpenApi {
    components: Components,
}

#[derive(Deserialize)]
struct Components {
    schemas: BTreeMap<String, Json>,
}

pub async fn schema(session: &Session, api_version: &str, kind: &str) -> Result<Schema> {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let missing = || Error::new(ErrorCode::NotFound, format!("the cluster describes no kind {kind} in {api_version}"));
    if [group, version].iter().any(|part| part.starts_with('.')) {
        return Err(missing());
    }
    let group_path = if group.is_empty() { "api".to_owned() } else { format!("apis/{}", escape(group)) };
    let document = session.get_json::<OpenApi>(&format!("/openapi/v3/{group_path}/{}", escape(version))).await;
    let document = document.map_err(|error| if error.code == ErrorCode::NotFound { missing() } else { error })?;
    let mut all = document.components.schemas;
    let is_this_kind = |it: &Json| text(&it["group"]) == group && it["version"] == version && it["kind"] == kind;
    let root = all.iter().find(|(_, schema)| list(&schema["x-kubernetes-group-version-kind"]).iter().any(is_this_kind));
    let root = root.ok_or_else(missing)?.0.clone();
    let mut definitions = BTreeMap::new();
    let mut wanted = vec![root.clone()];
    while let Some(name) = wanted.pop() {
        if let Some(definition) = all.remove(&name) {
            collect_references(&definition, &mut wanted);
            definitions.insert(name, definition);
        }
    }
    Ok(Schema { root, definitions })
}

fn collect_references(schema: &Json, names: &mut Vec<String>) {
    names.extend(schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()).map(str::to_owned));
    for inner in list(schema).iter().chain(schema.as_object().into_iter().flat_map(|fields| fields.values())) {
        collect_references(inner, names);
    }
}
