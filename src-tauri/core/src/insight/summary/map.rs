//! The way into an app: its Ingresses and routes, Services, workloads and pods.

use serde_json::Value as Json;

use super::{
    Fact,
    page::{Page, readiness_tone, row},
};
use crate::{
    changes::WORKLOADS,
    insight::{
        lens::{all, parse},
        references::{self, INGRESSES, ROUTES, serves},
    },
    object::{entries, meta, text},
    watch::Tone,
};

const MAX_LANES: usize = 6;
const MAX_PODS: usize = 12;

/// For a pod or a workload.
pub fn around_pods(page: &mut Page<'_>) {
    let services: Vec<_> =
        page.beside("services").objects().filter(|it| serves(it, page.object)).take(MAX_LANES).collect();
    for service in services {
        through(page, &service);
    }
}

/// For an Ingress or a route. Returns the tone of each of its Services.
pub fn below(page: &mut Page<'_>) -> Vec<Tone> {
    let (services, names) = (page.beside("services"), references::of(page.object));
    let names = names.into_iter().filter(|it| it.resource == "services").take(MAX_LANES);
    let found: Vec<_> = names
        .filter_map(|it| services.get(&page.target.beside("", &it.name).key()).map(|entry| parse(entry)))
        .collect();
    found.iter().map(|service| through(page, service)).collect()
}

/// Adds the lane of one Service, and returns that Service's tone.
pub fn through(page: &mut Page<'_>, service: &Json) -> Tone {
    let (context, name) = (&page.target.context, meta(service, "name"));
    let (pods, is_whole) = page.pods_of(service);
    let mut pods: Vec<_> =
        pods.iter().map(|pod| row(context, "pods", pod)).filter(|it| it.tone != Tone::Done).collect();
    pods.sort_by_key(|it| std::cmp::Reverse(it.tone));
    let (ready, wanted) = (pods.iter().filter(|it| it.tone == Tone::Good).count() as u64, pods.len() as u64);
    let mut own = row(context, "services", service);
    if is_whole {
        (own.tone, own.value) = (readiness_tone(ready, wanted.max(1)), format!("{ready} of {wanted} pods are well"));
    }
    if pods.len() > MAX_PODS {
        let more = pods.split_off(MAX_PODS - 1).len();
        pods.push(Fact::new(&format!("{more} more"), ""));
    }

    let mut entrances = Vec::new();
    for (resource, sight) in
        [(INGRESSES, page.beside(INGRESSES)), (ROUTES, page.lens.see_if_served(all(&page.target.source(), ROUTES)))]
    {
        let leads_here = |it: &Json| references::of(it).iter().any(|it| it.resource == "services" && it.name == name);
        entrances.extend(sight.mentioning(name).filter(leads_here).map(|it| row(context, resource, &it)));
    }
    let mut workloads = Vec::new();
    for resource in WORKLOADS {
        let sight = page.beside(resource);
        let first = entries(&service["spec"]["selector"]).next().map_or("", |(_, value)| text(value));
        workloads
            .extend(sight.mentioning(first).filter(|it| serves(service, it)).map(|it| row(context, resource, &it)));
    }
    let tone = own.tone;
    page.summary.map.push([entrances, vec![own], workloads, pods]);
    tone
}
