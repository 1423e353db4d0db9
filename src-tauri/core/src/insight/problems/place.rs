//! Puts each trouble of one context and namespace under the object that it belongs to.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use serde_json::{Value as Json, json};

use super::{KINDS, Trouble, TroubleGroup, digest::Digest};
use crate::{
    changes::WORKLOADS,
    insight::{
        Target,
        health::Ailment,
        lens::{Lens, Sight, names},
        references::{self, Reference},
    },
    object::{entries, text},
    view::ViewSource,
    watch::Tone,
};

/// A workload's status and its pods change a moment apart. In milliseconds.
const SETTLING: i64 = 10_000;
const MAX_NAMES: usize = 5;

/// One context and namespace, with its objects by resource and key.
pub struct Place<'a> {
    pub source: &'a ViewSource,
    pub sights: &'a HashMap<String, Sight>,
    pub digests: BTreeMap<(&'a str, &'a str), Arc<Digest>>,
    pub groups: &'a mut BTreeMap<Target, TroubleGroup>,
    pub now: i64,
}

impl<'a> Place<'a> {
    pub fn judge(&mut self, lens: &mut Lens) {
        let mut explained = HashSet::new();
        let mut successes = HashMap::new();
        for (&(_, key), job) in self.of("jobs.batch") {
            if let Some(((_, cron), at)) = job.owner.as_ref().zip(job.completed_at) {
                let latest = successes.entry((namespace(key), cron.clone())).or_insert(at);
                *latest = at.max(*latest);
            }
        }
        let is_outdone = |key, job: &Digest| {
            job.completed_at.is_some()
                || job
                    .owner
                    .as_ref()
                    .is_some_and(|(_, cron)| successes.get(&(namespace(key), cron.clone())).copied() > job.created_at)
        };
        let digests = self.digests.clone();
        for (&id @ (resource, key), digest) in &digests {
            let parent = self.parent(id, digest).unwrap_or(id);
            if parent.0 == "jobs.batch" && is_outdone(key, &digests[&parent])
                || resource == "jobs.batch" && is_outdone(key, digest)
            {
                continue;
            }
            let top = self.parent(parent, &digests[&parent]).unwrap_or(parent);
            if let Some(ailment) = &digest.ailment {
                if self.now < ailment.until {
                    explained.insert(top);
                }
                if ailment.holds_at(self.now) {
                    self.add(top, (resource == "pods" && top != id).then_some(key), ailment);
                }
            }
            for Reference { resource, name, .. } in &digest.needs {
                let sight =
                    self.sights.get(*resource).cloned().unwrap_or_else(|| lens.see(names(self.source, resource)));
                if sight.lacks(&format!("{}/{name}", namespace(key))) {
                    let cause = format!("needs the {} {name}, which does not exist", references::noun(resource));
                    self.add(top, None, &Ailment::new(Tone::Bad, cause, ""));
                    explained.insert(top);
                }
            }
        }
        let are_pods_known = self.sights.get("pods").is_some_and(|pods| pods.is_whole);
        for (&id @ (resource, key), digest) in &digests {
            match digest.readiness {
                Some((1.., _)) if digest.changed_at.is_some_and(|at| self.now < at + SETTLING) => {}
                Some((ready, wanted))
                    if ready < wanted && !explained.contains(&id) && (are_pods_known || !lens.is_loading()) =>
                {
                    self.add(
                        id,
                        None,
                        &Ailment::new(if ready == 0 { Tone::Bad } else { Tone::Warning }, "is short of ready pods", ""),
                    );
                }
                _ if resource == "services" && are_pods_known && self.selects_nothing(key, &digest.labels) => {
                    self.add(id, None, &Ailment::new(Tone::Warning, "selects no pod and no workload", ""));
                }
                _ => {}
            }
        }
    }

    fn of(&self, resource: &'a str) -> impl Iterator<Item = (&(&'a str, &'a str), &Arc<Digest>)> {
        self.digests.range((resource, "")..).take_while(move |((it, _), _)| *it == resource)
    }

    fn parent(&self, (_, key): (&str, &str), digest: &Digest) -> Option<(&'a str, &'a str)> {
        let (kind, name) = digest.owner.as_ref()?;
        let resource = KINDS[1..6].iter().find(|it| it.starts_with(&format!("{}s.", kind.to_lowercase())))?;
        let (resource, sight) = self.sights.get_key_value(*resource)?;
        Some((resource.as_str(), sight.get(&format!("{}/{name}", namespace(key)))?.key()))
            .filter(|id| self.digests.contains_key(id))
    }

    fn selects_nothing(&self, key: &str, selector: &Json) -> bool {
        let Some((_, first)) = entries(selector).next() else { return false };
        let fits = |labels: &Json| entries(selector).all(|(key, value)| labels[key] == *value);
        let is_near = |other: &str| namespace(other) == namespace(key);
        let service = json!({ "spec": { "selector": selector } });
        let has_pods = |pods: &Sight| {
            pods.within(namespace(key)).mentioning(text(first)).any(|pod| references::serves(&service, &pod))
        };
        let mut workloads = KINDS[1..6].iter().flat_map(|resource| self.of(resource));
        WORKLOADS.iter().all(|it| self.sights.get(*it).is_some_and(|it| it.is_whole))
            && !workloads.any(|((_, other), it)| is_near(other) && fits(&it.labels))
            && !self.sights.get("pods").is_some_and(has_pods)
    }

    fn add(&mut self, id @ (resource, key): (&'a str, &'a str), pod: Option<&str>, ailment: &Ailment) {
        let (digest, name) = (&self.digests[&id], |key: &str| key.rsplit('/').next().unwrap_or_default().to_owned());
        let target = Target::new(&self.source.context, resource, namespace(key), &name(key));
        let new = |target: &Target| TroubleGroup {
            target: target.clone(),
            kind: digest.kind.clone(),
            tone: ailment.tone,
            readiness: digest.readiness,
            troubles: Vec::new(),
        };
        let troubles = &mut self.groups.entry(target).or_insert_with_key(new).troubles;
        let at = troubles.iter().position(|it| it.cause == ailment.cause).unwrap_or_else(|| {
            let Ailment { tone, cause, detail, .. } = ailment.clone();
            troubles.push(Trouble { tone, cause, detail, pods: Vec::new(), count: 0 });
            troubles.len() - 1
        });
        let trouble = &mut troubles[at];
        trouble.tone = trouble.tone.max(ailment.tone);
        if let Some(pod) = pod {
            trouble.count += 1;
            if trouble.count <= MAX_NAMES {
                trouble.pods.push(name(pod));
            }
        }
    }
}

fn namespace(key: &str) -> &str {
    key.split_once('/').map_or("", |(namespace, _)| namespace)
}
