//! Services, Ingresses and routes.

use serde_json::Value as Json;

use super::{
    Fact, map,
    page::{Page, joined, lines, listed, readiness_tone, with},
};
use crate::{
    insight::{lens::all, references},
    object::{list, plain, text},
    util::count,
    watch::Tone,
};

fn addresses(object: &Json) -> String {
    lines(list(&object["status"]["loadBalancer"]["ingress"]).iter().map(|it| plain(&it["ip"]) + text(&it["hostname"])))
}

pub fn service(page: &mut Page<'_>) {
    let (service, spec) = (page.object, &page.object["spec"]);
    page.fields(&[
        ("Type", "/spec/type"),
        ("Address", "/spec/clusterIPs"),
        ("Stands for", "/spec/externalName"),
        ("External IPs", "/spec/externalIPs"),
    ]);
    page.fact("External address", addresses(service));
    let port = |it: &Json| {
        let way = format!("{}/{} → {}", plain(&it["port"]), text(&it["protocol"]), plain(&it["targetPort"]));
        joined([way, with("({})", &it["name"]), with("node port {}", &it["nodePort"])], " ")
    };
    page.fact("Ports", lines(list(&spec["ports"]).iter().map(port)));
    page.fact("Selector", references::selector(service).unwrap_or_default());
    page.fact("Affinity", Some(text(&spec["sessionAffinity"])).filter(|it| *it != "None").unwrap_or_default());
    page.fields(&[("External traffic", "/spec/externalTrafficPolicy")]);
    if spec["type"] == "ExternalName" {
        return;
    }

    let label = format!("kubernetes.io/service-name={}", page.target.name);
    let slices = page.lens.see(all(&page.target.source(), "endpointslices.discovery.k8s.io").label_selector(label));
    let endpoint = |it: &Json| {
        let (tone, state) =
            if it["conditions"]["ready"] == false { (Tone::Warning, "not ready") } else { (Tone::Good, "ready") };
        let fact = Fact::new(&listed(&it["addresses"]), state).toned(tone);
        Fact { link: it["targetRef"]["name"].as_str().map(|pod| page.target.beside("pods", pod).into()), ..fact }
    };
    let endpoints: Vec<_> =
        slices.objects().flat_map(|slice| list(&slice["endpoints"]).iter().map(endpoint).collect::<Vec<_>>()).collect();
    let (ready, total) = (endpoints.iter().filter(|it| it.tone == Tone::Good).count(), endpoints.len());
    let worst = page.pods().map(|(_, why)| why).unwrap_or_default();
    page.list("Endpoints", endpoints, None);
    map::through(page, service);
    let is_idle = page
        .summary
        .map
        .iter()
        .any(|[_, _, workloads, _]| !workloads.is_empty() && workloads.iter().all(|it| it.tone == Tone::Done));
    match total {
        _ if !slices.is_whole => {}
        0 if is_idle => page.health(Tone::Done, "Its workload is scaled to zero"),
        0 => page.health(Tone::Bad, joined(["It has no endpoint".into(), worst], ": ")),
        _ => page.health(
            readiness_tone(ready as u64, total as u64),
            joined([format!("{ready} of {} ready", count(total, "endpoint")), worst], ": "),
        ),
    }
}

fn backends(page: &mut Page<'_>) {
    page.needs();
    let tones = map::below(page);
    match tones.iter().filter(|tone| **tone == Tone::Bad).count() {
        0 if tones.is_empty() || tones.contains(&Tone::Plain) => {}
        0 => page.health(Tone::Good, "Each of its Services has a pod that is well"),
        down => page.health(Tone::Bad, format!("It leads to {} with no pod that is well", count(down, "Service"))),
    }
}

pub fn ingress(page: &mut Page<'_>) {
    let spec = &page.object["spec"];
    page.global("Class", "ingressclasses.networking.k8s.io", &spec["ingressClassName"]);
    page.fact("Address", addresses(page.object));
    page.fact(
        "TLS",
        lines(
            list(&spec["tls"])
                .iter()
                .map(|it| joined([listed(&it["hosts"]), with("by the Secret {}", &it["secretName"])], " ")),
        ),
    );
    page.chapter("Rules");
    let backend = |it: &Json| {
        let (service, port) = (&it["service"], &it["service"]["port"]);
        [
            plain(&service["name"]),
            with(":{}", &port["number"]),
            with(":{}", &port["name"]),
            plain(&it["resource"]["name"]),
        ]
        .concat()
    };
    for rule in list(&spec["rules"]) {
        let paths = list(&rule["http"]["paths"])
            .iter()
            .map(|it| format!("{} → {}", it["path"].as_str().unwrap_or("/"), backend(&it["backend"])));
        page.fact(rule["host"].as_str().unwrap_or("Any host"), lines(paths));
    }
    page.fact("All else", backend(&spec["defaultBackend"]));
    backends(page);
}

pub fn route(page: &mut Page<'_>) {
    let spec = &page.object["spec"];
    page.fields(&[("Hosts", "/spec/hostnames")]);
    for parent in list(&spec["parentRefs"]) {
        let mut target = page.target.beside("gateways.gateway.networking.k8s.io", text(&parent["name"]));
        target.namespace = parent["namespace"].as_str().map_or(target.namespace, str::to_owned);
        page.add(Fact::new("Gateway", text(&parent["name"])).to(target));
    }
    page.chapter("Rules");
    for rule in list(&spec["rules"]) {
        let paths = list(&rule["matches"]).iter().map(|it| plain(&it["path"]["value"])).collect::<Vec<_>>().join(", ");
        let backends = list(&rule["backendRefs"])
            .iter()
            .map(|it| [plain(&it["name"]), with(":{}", &it["port"]), with(", weight {}", &it["weight"])].concat());
        page.fact(if paths.is_empty() { "All" } else { &paths }, lines(backends));
    }
    backends(page);
}
