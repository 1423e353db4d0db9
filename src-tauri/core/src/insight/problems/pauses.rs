//! Finds the GitOps objects that Kubetend has paused. They are found by their label, in any namespace, so a pause shows
//! after a restart and to the whole team.

use std::collections::BTreeSet;

use kubetend_client::{Kind, Session, escape};
use kubetend_common::{ErrorCode, Result};
use kubetend_kinds::{
    gitops::{
        self, GitOpsObject,
        pause::{PAUSE_KEY, PauseMark},
    },
    health::{HealthIssue, Tone, Verdict},
    untyped::list,
};
use serde_json::Value as Json;

use super::{TroubleGroup, findings::Finding};
use crate::{
    changes::Changes,
    insight::{
        Target,
        reader::{ClusterReader, FetchKey},
    },
    view::ViewSource,
};

const RELIST_INTERVAL_MS: u64 = 60_000;

pub fn find(reader: &mut ClusterReader, changes: &Changes, source: &ViewSource) -> Vec<Finding> {
    let served = reader.kinds(&source.context).unwrap_or_default();
    let kinds: Vec<_> = served.kinds.iter().filter(|kind| gitops::is_gitops(&kind.resource)).collect();
    if kinds.is_empty() {
        return Vec::new();
    }
    let written = changes.namespaces_of_gitops_writes();
    let mut findings = Vec::new();
    for kind in kinds {
        let key =
            FetchKey::new(&source.context, &kind.resource, &format!("pauses for {:?}", source.namespace)).optional();
        // A write by this Kubetend lists them again at once.
        let version = key.periodic_version(RELIST_INTERVAL_MS) + written.len() as u64;
        let namespaces = written.iter().chain(&source.namespace).cloned().collect();
        let owned_kind = kind.clone();
        let paused = reader.fetch(key, version, |session| list_paused(session, owned_kind, namespaces));
        findings.extend(paused.iter().flat_map(|all| all.iter()).filter_map(|json| finding(source, kind, json)));
    }
    findings
}

/// Falls back on `namespaces` if the role may not list the kind in all.
async fn list_paused(session: Session, kind: Kind, namespaces: BTreeSet<String>) -> Result<Vec<Json>> {
    let list_in = async |namespace: Option<&str>| {
        let path = format!("{}?labelSelector={}", kind.list_path(namespace), escape(PAUSE_KEY));
        match session.get_json::<Json>(&path).await {
            Err(error) if error.code == ErrorCode::Forbidden => Ok(None),
            answer => answer.map(|answer| Some(list(&answer["items"]).to_vec())),
        }
    };
    if let Some(everywhere) = list_in(None).await? {
        return Ok(everywhere);
    }
    let mut paused = Vec::new();
    for namespace in &namespaces {
        paused.extend(list_in(Some(namespace)).await?.unwrap_or_default());
    }
    Ok(paused)
}

fn finding(source: &ViewSource, kind: &Kind, json: &Json) -> Option<Finding> {
    let object = GitOpsObject::parse(&kind.resource, json)?;
    let mark = PauseMark::of(&object)?;
    let metadata = object.metadata();
    let target = Target::new(&source.context, &kind.resource, &metadata.namespace, &metadata.name);
    let own_title = format!("{} {}", kind.kind, target.key());
    let children: Vec<_> = mark.paused_for.iter().filter(|title| **title != own_title).cloned().collect();
    let detail =
        if children.is_empty() { String::new() } else { format!("It was paused for {}.", children.join(", ")) };
    let issue =
        HealthIssue::new(Tone::Warning, "was paused with Kubetend, and applies nothing until it is resumed", &detail);
    Some(Finding {
        group: TroubleGroup { is_paused: true, ..TroubleGroup::new(target, &kind.kind, None) },
        uid: metadata.uid.clone(),
        issue: HealthIssue { verdict: Verdict::Suspended, since: mark.time(), ..issue },
        pod: None,
        listed_at: None,
    })
}
