//! Reads `prometheus.yaml`, in which the user says where a cluster's Prometheus is.
//!
//! A page cannot set any of this, since it could then send any file to any URL.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use hyper::HeaderMap;
use kubetend_client::is_loopback;
use kubetend_common::{Error, Result, check_path_segment};
use kubetend_kinds::usage::{Matchers, PrometheusService, is_label_name};
use kubetend_kubeconfig::yaml::{Document, documents};
use serde::Deserialize;
use url::Url;

use super::credential::{Credential, CredentialSource};
use crate::yaml_folder::YamlFile;

const VERSION: u64 = 1;

/// What the file says about one cluster. The default is to search for a Service.
#[derive(Default)]
pub struct ClusterConfig {
    pub location: Option<Location>,
    pub cluster_matchers: Matchers,
    pub headers: HeaderMap,
    pub credential: Option<Credential>,
}

pub enum Location {
    Service(PrometheusService),
    Url { url: Url, ca_file: Option<PathBuf> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Entry {
    server: String,
    service: Option<String>,
    url: Option<String>,
    ca_file: Option<String>,
    #[serde(default)]
    labels: BTreeMap<String, String>,
    tenant: Option<String>,
    username: Option<String>,
    token_file: Option<String>,
    token_command: Option<Vec<String>>,
}

/// Entries are matched by the API server's URL. So a renamed context keeps its entry, and a repointed one does not.
pub fn read(path: &Path, server: &str) -> Result<ClusterConfig> {
    if !path.exists() {
        return Ok(ClusterConfig::default());
    }
    let invalid = |cause: String| Error::invalid_config(format!("{}: {cause}", path.display()));
    let text = YamlFile::at(path.to_owned()).read().map_err(invalid)?;
    let folder = path.parent().unwrap_or(path);
    parse(&text, server, folder).map_err(|(line, cause)| invalid(format!("line {line}: {cause}")))
}

fn parse(text: &str, server: &str, folder: &Path) -> Result<ClusterConfig, (usize, String)> {
    let documents = documents(text)?;
    let document: &Document = match documents.as_slice() {
        [] => return Ok(ClusterConfig::default()),
        [only] => only,
        [_, second, ..] => return Err((second.line(), "the file may have only one document".into())),
    };
    if document.json["version"] != VERSION {
        return Err((document.line_of("version"), format!("this release reads only `version: {VERSION}`")));
    }
    let entries = document.json["clusters"].as_array();
    let entries = entries.ok_or_else(|| (document.line_of("clusters"), "`clusters` must be a list".to_owned()))?;
    for (index, json) in entries.iter().enumerate() {
        let at_entry = |cause| (document.line_of(&format!("clusters[{index}]")), cause);
        // A mistake in another cluster's entry must not break this one.
        if json["server"].as_str().is_some_and(|it| !is_same_server(it, server)) {
            continue;
        }
        let entry = Entry::deserialize(json).map_err(|error| at_entry(without_value(&error.to_string())))?;
        if is_same_server(&entry.server, server) {
            return entry.into_config(folder).map_err(at_entry);
        }
    }
    Ok(ClusterConfig::default())
}

/// serde quotes a value of the wrong type, which may be a command with a password in it.
fn without_value(message: &str) -> String {
    match message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid ")) {
        Some((_, expected)) => format!("a field of this entry must be {expected}"),
        None => message.into(),
    }
}

fn is_same_server(left: &str, right: &str) -> bool {
    left.trim().trim_end_matches('/').eq_ignore_ascii_case(right.trim_end_matches('/'))
}

impl Entry {
    fn into_config(self, folder: &Path) -> Result<ClusterConfig, String> {
        let path_of = |text: String| folder.join(crate::home_path::expand(&text));
        let location = match (self.service, self.url) {
            (Some(_), Some(_)) => return Err("give `service` or `url`, not both".into()),
            (Some(service), None) => Some(Location::Service(parse_service(&service)?)),
            (None, Some(url)) => Some(Location::Url { url: parse_url(&url)?, ca_file: self.ca_file.map(path_of) }),
            (None, None) => None,
        };
        let source = match (self.token_file, self.token_command) {
            (Some(_), Some(_)) => return Err("give `tokenFile` or `tokenCommand`, not both".into()),
            (Some(file), None) => Some(CredentialSource::File(path_of(file))),
            (None, Some(words)) => Some(CredentialSource::Command(words)),
            (None, None) => None,
        };
        if source.is_some() {
            check_may_get_credential(location.as_ref())?;
        }
        let mut config = ClusterConfig { location, ..ClusterConfig::default() };
        config.credential = source.map(|source| Credential { source, username: self.username });
        for (label, value) in &self.labels {
            if !is_label_name(label) {
                return Err(format!("{label:?} is not the name of a Prometheus label"));
            }
            config.cluster_matchers = config.cluster_matchers.equal(label, value);
        }
        if let Some(tenant) = self.tenant {
            config.headers.insert("x-scope-orgid", tenant.parse().map_err(|_| "`tenant` has a control character")?);
        }
        Ok(config)
    }
}

fn check_may_get_credential(location: Option<&Location>) -> Result<(), &'static str> {
    match location {
        None => Err("a credential needs `service` or `url`, since anyone can name a Service prometheus"),
        Some(Location::Url { url, .. }) if url.scheme() == "http" && !is_loopback(url) => {
            Err("a credential is sent only to an https URL, or to this computer")
        }
        Some(_) => Ok(()),
    }
}

/// Parses `namespace/name:port`, which a path may follow.
fn parse_service(text: &str) -> Result<PrometheusService, &'static str> {
    let parse = || {
        let (namespace, rest) = text.trim().split_once('/')?;
        let (name, rest) = rest.split_once(':')?;
        let (port, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let mut segments = [namespace, name].into_iter().chain(path.split('/').filter(|it| !it.is_empty()));
        segments.try_for_each(|segment| check_path_segment("name", segment)).ok()?;
        let path = path.trim_end_matches('/').into();
        Some(PrometheusService { namespace: namespace.into(), name: name.into(), port: port.parse().ok()?, path })
    };
    parse().ok_or("write `service` like monitoring/prometheus:9090")
}

/// An error does not quote the URL, which may hold a password.
fn parse_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let url = url.ok_or("`url` must begin with http:// or https://")?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err("`url` may have no user, password or query; use `username` with `tokenFile` or `tokenCommand`");
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_entry(fields: &str) -> Result<ClusterConfig, (usize, String)> {
        let text = format!("version: 1\nclusters:\n- {{server: other, typo: 1}}\n- {{server: 'https://a/', {fields}}}");
        parse(&text, "https://a", Path::new("/state"))
    }

    #[test]
    fn an_entry_is_chosen_by_its_server() {
        let config = parse_entry("service: 'vm/select:8481/select/0/prometheus/', tokenFile: token").unwrap();
        let Some(Location::Service(service)) = config.location else { panic!("no Service") };
        assert_eq!(format!("{service}{}", service.path), "vm/select:8481/select/0/prometheus");
        assert!(config.credential.unwrap().source == CredentialSource::File("/state/token".into()));
    }

    #[test]
    fn a_mistake_is_named_with_its_line_and_a_credential_needs_a_safe_destination() {
        for (fields, cause) in [
            ("tokenFile: t", "needs `service` or `url`"),
            ("url: 'http://metrics.invalid', tokenFile: t", "only to an https URL"),
            ("url: 'https://me:hunter2@metrics.invalid'", "no user, password"),
            ("service: 'a/b:1/../../secrets'", "write `service` like"),
            ("labels: {'a=': b}", "not the name of a Prometheus label"),
            ("tokenCommand: curl -u me:hunter2", "must be a sequence"),
            ("token: hunter2", "unknown field `token`"),
        ] {
            let (line, message) = parse_entry(fields).err().unwrap();
            assert!(line == 4 && message.contains(cause) && !message.contains("hunter2"), "{line}: {message}");
        }
    }
}
