//! Chooses a proxy as Go does: the kubeconfig's `proxy-url`, or else the environment's proxy unless `NO_PROXY`
//! exempts the server.

use std::net::IpAddr;

use kubetend_common::{Error, Result};
use kubetend_kubeconfig::Endpoint;
use url::Url;

use super::{host_of, is_loopback, port_of};
use crate::environment;

pub async fn choose(endpoint: &Endpoint) -> Result<Option<Url>> {
    environment::resumed().await;
    if endpoint.proxy.is_some() || is_loopback(&endpoint.server) {
        return Ok(endpoint.proxy.clone());
    }
    let lookup = environment::proxy_variable_lookup().await;
    let variable =
        |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&lookup).find(|value| !value.is_empty());
    let name = if endpoint.is_tls() { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let Some(proxy) = variable(name) else { return Ok(None) };
    if is_exempt(&endpoint.server, &variable("NO_PROXY").unwrap_or_default()) {
        return Ok(None);
    }
    let proxy = if proxy.contains("://") { proxy } else { format!("http://{proxy}") };
    let url = Url::parse(&proxy).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h"));
    url.map(Some).ok_or_else(|| Error::invalid_config(format!("{name} is not an http, https or socks5 URL")))
}

fn is_exempt(server: &Url, no_proxy: &str) -> bool {
    let host = host_of(server);
    no_proxy.to_lowercase().split(',').any(|rule| rule_matches(rule.trim(), &host, port_of(server)))
}

/// A rule is `*`, a CIDR range, or an address or domain with an optional port.
fn rule_matches(rule: &str, host: &str, port: u16) -> bool {
    if rule == "*" {
        return true;
    }
    if let Ok(network) = rule.parse::<ipnet::IpNet>() {
        return host.parse::<IpAddr>().is_ok_and(|ip| network.contains(&ip));
    }
    let (rule_host, rule_port) = match rule.rsplit_once(':') {
        // The colons of a bare IPv6 address do not introduce a port.
        Some((host, port)) if rule.parse::<IpAddr>().is_err() => (host.trim_matches(['[', ']']), port),
        _ => (rule, ""),
    };
    host_matches(rule_host, host) && (rule_port.is_empty() || rule_port == port.to_string())
}

fn host_matches(rule_host: &str, host: &str) -> bool {
    let ip = host.parse::<IpAddr>().ok();
    if let Ok(rule_ip) = rule_host.parse::<IpAddr>() {
        return ip == Some(rule_ip);
    }
    if ip.is_some() || rule_host.is_empty() {
        return false;
    }
    let is_subdomain_of = |domain: &str| host.ends_with(&format!(".{domain}"));
    match rule_host.strip_prefix("*.").or(rule_host.strip_prefix('.')) {
        Some(domain) => is_subdomain_of(domain),
        None => host == rule_host || is_subdomain_of(rule_host),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_rules_match_as_in_go() {
        for (server, rules, exempt) in [
            ("https://a.corp.test", "corp.test", true),
            ("https://corp.test", "corp.test,", true),
            ("https://corp.test", ".corp.test", false),
            ("https://a.corp.test", " *.CORP.test ", true),
            ("https://notcorp.test", "corp.test", false),
            ("https://corp.test:6443", "corp.test:443", false),
            ("https://corp.test", "corp.test:443", true),
            ("https://192.0.2.7", "x,192.0.2.0/24", true),
            ("https://192.0.2.7", "2.7", false),
            ("https://[2001:db8::1]:6443", "2001:db8::1", true),
            ("https://[2001:db8::1]:6443", "[2001:db8::1]:443", false),
            ("https://corp.test", "*", true),
            ("https://corp.test", ",,", false),
        ] {
            assert_eq!(is_exempt(&Url::parse(server).unwrap(), rules), exempt, "{server} with {rules:?}");
        }
    }
}
