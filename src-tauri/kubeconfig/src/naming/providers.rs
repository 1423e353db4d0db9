//! Recognises the context names that providers' tools generate, and shortens them.

use std::path::Path;

use super::append_detail;
use crate::{Context, ContextInfo};

/// The label that a context gets if no other context would get the same one.
pub struct ShortForm<'a> {
    pub text: String,
    /// The parts of the name that `text` leaves out, with the most useful first. They tell equal short forms apart.
    pub details: [&'a str; 2],
}

impl<'a> ShortForm<'a> {
    fn new(name: &str, location: &str, details: [&'a str; 2]) -> Option<Self> {
        (!name.trim().is_empty()).then(|| Self { text: append_detail(name, location), details })
    }
}

/// Returns the context's provider, if it is recognised, and its short form. A name that a person chose is not
/// shortened.
pub fn recognise(context: &Context) -> (Option<&'static str>, ShortForm<'_>) {
    let ContextInfo { name, cluster, server, .. } = &context.info;
    let host = host_of(server);
    let name_or_cluster_matches =
        |form: fn(&str) -> Option<ShortForm<'_>>| form(name).or_else(|| form(cluster)).is_some();
    let (provider, form) = if is_teleport(context) {
        (Some("Teleport"), teleport(&context.info))
    } else if name_or_cluster_matches(eks) || host.ends_with(".eks.amazonaws.com") {
        (Some("EKS"), eks(name))
    } else if name_or_cluster_matches(gke) {
        (Some("GKE"), gke(name))
    } else if let Some(form) = openshift(name, host) {
        (Some("OpenShift"), Some(form))
    } else if let Some(region) = aks_region(host) {
        (Some("AKS"), aks(&context.info, region))
    } else if context.info.user.ends_with(&format!("/{cluster}")) && has_port(cluster) {
        // The context has a name of its own, but its cluster and user are named as `oc login` names them.
        (Some("OpenShift"), None)
    } else {
        (None, None)
    };
    (provider, form.unwrap_or_else(|| ShortForm { text: name.clone(), details: [""; 2] }))
}

fn host_of(server: &str) -> &str {
    let without_scheme = server.split_once("://").map_or(server, |(_, rest)| rest);
    without_scheme.split([':', '/']).next().unwrap_or_default()
}

fn has_port(address: &str) -> bool {
    address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}

/// Shortens the AWS CLI's `arn:aws:eks:<region>:<account>:cluster/<name>`, or eksctl's
/// `<user>@<name>.<region>.eksctl.io`.
fn eks(name: &str) -> Option<ShortForm<'_>> {
    if let ["arn", _, "eks", region, account, resource] = name.splitn(6, ':').collect::<Vec<_>>()[..] {
        return ShortForm::new(resource.strip_prefix("cluster/")?, region, [account, ""]);
    }
    let (rest, region) = name.strip_suffix(".eksctl.io")?.rsplit_once('.')?;
    let (user, cluster) = rest.rsplit_once('@').unwrap_or(("", rest));
    ShortForm::new(cluster, region, [user, ""])
}

/// Shortens gcloud's `gke_<project>_<location>_<name>`, or its `connectgateway_…` for a member of a fleet.
fn gke(name: &str) -> Option<ShortForm<'_>> {
    match name.splitn(4, '_').collect::<Vec<_>>()[..] {
        ["gke", project, location, cluster] if location.contains('-') => {
            ShortForm::new(cluster, location, [project, ""])
        }
        ["connectgateway", project, location, cluster] => ShortForm::new(cluster, location, [project, "gateway"]),
        ["connectgateway", project, cluster] => ShortForm::new(cluster, "", [project, "gateway"]),
        _ => None,
    }
}

/// Shortens `oc login`'s `<project>/<host, with dashes for dots>:<port>/<user>`, where the host is
/// `api.<name>.<domain>`.
fn openshift<'a>(name: &'a str, host: &'a str) -> Option<ShortForm<'a>> {
    let [project, address, user] = name.splitn(3, '/').collect::<Vec<_>>()[..] else { return None };
    let (dashed_host, _) = address.rsplit_once(':').filter(|_| has_port(address))?;
    let (cluster, domain) = if dashed_host == host.replace('.', "-") {
        host.strip_prefix("api.").and_then(|rest| rest.split_once('.')).unwrap_or((host, ""))
    } else {
        (dashed_host.strip_prefix("api-").unwrap_or(dashed_host), "")
    };
    ShortForm::new(cluster, project, [domain, user])
}

/// The region in `<prefix>.hcp.<region>.azmk8s.io`, or in the equivalent host of a private cluster or a sovereign
/// cloud.
fn aks_region(host: &str) -> Option<&str> {
    let domains = [".azmk8s.io", ".cx.prod.service.azk8s.cn", ".cx.aks.containerservice.azure.us"];
    let subdomain = domains.iter().find_map(|domain| host.strip_suffix(domain))?;
    subdomain.rsplit_once('.').map(|(_, region)| region)
}

/// The Azure CLI names the context `<name>` or `<name>-admin`, and its user `clusterUser_<resource group>_<name>`.
fn aks<'a>(info: &'a ContextInfo, region: &str) -> Option<ShortForm<'a>> {
    if !matches!(info.name.strip_prefix(&info.cluster), Some("" | "-admin")) {
        return None;
    }
    let group = info.user.split_once('_').and_then(|(_, rest)| rest.strip_suffix(&info.cluster)?.strip_suffix('_'));
    ShortForm::new(&info.name, region, [group.unwrap_or_default(), ""])
}

fn is_teleport(context: &Context) -> bool {
    let Ok(access) = &context.access else { return false };
    let is_tsh = |command: &str| Path::new(command).file_stem().is_some_and(|stem| stem == "tsh");
    access.endpoint.tls_server_name.starts_with("kube-teleport-proxy-alpn.")
        || access.credentials.exec.as_ref().is_some_and(|exec| is_tsh(&exec.command))
}

/// Shortens tsh's `<Teleport cluster>-<name>`. tsh names the cluster entry after the Teleport cluster.
fn teleport(info: &ContextInfo) -> Option<ShortForm<'_>> {
    let name = info.name.strip_prefix(&info.cluster)?.strip_prefix('-')?;
    ShortForm::new(name, "", [&info.cluster, ""])
}
