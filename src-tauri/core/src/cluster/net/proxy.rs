//! Chooses a proxy as Go does: `proxy-url`, else the environment less `NO_PROXY`.

use std::net::IpAddr;

use url::Url;

use super::{host_of, is_loopback, port_of};
use crate::{
    cluster::environment,
    kubeconfig::Endpoint,
    model::{Error, Result},
};

pub async fn choose(endpoint: &Endpoint) -> Result<Option<Url>> {
    environment::resumed().await;
    if endpoint.proxy.is_some() || is_loopback(&endpoint.server) {
        return Ok(endpoint.proxy.clone());
    }
    let environment = environment::for_proxies().await;
    let variable =
        |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&environment).find(|value| !value.is_empty());
    let name = if endpoint.is_tls() { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let Some(proxy) = variable(name) else { return Ok(None) };
    if is_exempt(&endpoint.server, &variable("NO_PROXY").unwrap_or_default()) {
        return Ok(None);
    }
    let proxy = if proxy.contains("://") { proxy } else { format!("http://{proxy}") };
    let url = Url::parse(&proxy).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h"));
    url.map(Some).ok_or_else(|| Error::config(format!("{name} is not an http, https or socks5 URL")))
}

fn is_exempt(server: &Url, no_proxy: &str) -> bool {
    let host = host_of(server);
    let ip = host.parse::<IpAddr>().ok();
    no_proxy.to_lowercase().split(',').map(str::trim).any(|rule| {
        if let Ok(network) = rule.parse::<ipnet::IpNet>() {
            return ip.is_some_and(|ip| network.contains(&ip));
        }
        let (name, port) = match rule.rsplit_once(':') {
            Some((name, port)) if rule.parse::<IpAddr>().is_err() => (name.trim_matches(['[', ']']), port),
            _ => (rule, ""),
        };
        let matches = match (name.parse::<IpAddr>(), name.strip_prefix("*.").or(name.strip_prefix('.'))) {
            (Ok(listed), _) => ip == Some(listed),
            _ if ip.is_some() || name.is_empty() => false,
            (_, Some(domain)) => host.ends_with(&format!(".{domain}")),
            (_, None) => host == name || host.ends_with(&format!(".{name}")),
        };
        rule == "*" || matches && (port.is_empty() || port == port_of(server).to_string())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_reads_as_in_go() {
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
