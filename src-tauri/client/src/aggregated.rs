//! Reads aggregated discovery. kube's types are not used, because they reject the null
//! that Go writes for an empty list.

use kubetend_common::{Result, json::AtMost};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Kind, KindList, kinds::MAX_KINDS};

const MAX_VERSIONS: usize = 100;

#[derive(Deserialize)]
struct Group<V> {
    #[serde(default)]
    metadata: Metadata,
    versions: Option<V>,
}

#[derive(Default, Deserialize)]
struct Metadata {
    name: Option<String>,
}

#[derive(Deserialize)]
struct Version {
    version: Option<String>,
    freshness: Option<String>,
    resources: Option<AtMost<Resource, MAX_KINDS>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Resource {
    resource: Option<String>,
    response_kind: Option<ResponseKind>,
    scope: Option<String>,
    verbs: Option<Vec<String>>,
    short_names: Option<Vec<String>>,
    subresources: Option<Vec<Subresource>>,
}

#[derive(Deserialize)]
struct ResponseKind {
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Subresource {
    subresource: Option<String>,
}

/// Each group is parsed separately, so that a malformed one does not hide the others.
pub fn parse_kinds(groups: &[Box<RawValue>]) -> Result<KindList> {
    let mut list = KindList::default();
    for group in groups {
        let Ok(Group::<&RawValue> { metadata, versions }) = serde_json::from_str(group.get()) else { continue };
        let name = metadata.name.unwrap_or_default();
        let Some(versions) = versions else { continue };
        let Ok(AtMost(versions)) = serde_json::from_str::<AtMost<Version, MAX_VERSIONS>>(versions.get()) else {
            list.broken_groups.push(name);
            continue;
        };
        for version in versions {
            add_version(&mut list, &name, version)?;
        }
    }
    Ok(list.deduplicated())
}

fn add_version(list: &mut KindList, group: &str, Version { version, freshness, resources }: Version) -> Result<()> {
    if freshness.as_deref() == Some("Stale") && list.broken_groups.last().is_none_or(|last| last != group) {
        list.broken_groups.push(group.to_owned());
    }
    for entry in resources.into_iter().flat_map(|resources| resources.0) {
        let kind = Kind {
            resource: entry.resource.unwrap_or_default(),
            kind: entry.response_kind.and_then(|response| response.kind).unwrap_or_default(),
            group: group.to_owned(),
            version: version.clone().unwrap_or_default(),
            namespaced: entry.scope.as_deref() == Some("Namespaced"),
            short_names: entry.short_names.unwrap_or_default(),
            watchable: false,
            scalable: entry.subresources.iter().flatten().any(|sub| sub.subresource.as_deref() == Some("scale")),
        };
        list.add(kind, &entry.verbs.unwrap_or_default())?;
    }
    Ok(())
}
