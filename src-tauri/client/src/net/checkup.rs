//! The network stages of a checkup: opens a connection one step at a time, and records how each step went.

use std::{sync::Arc, time::Instant};

use kubetend_common::{Error, Result};
use kubetend_kubeconfig::{Endpoint, Identity};
use tokio::{net::lookup_host, time::timeout};

use super::{
    Io, Protocols, address_of,
    connector::{CONNECT_TIMEOUT, Connector, connect_tcp},
    failure, host_of, is_loopback, port_of, proxy, timeout_error, tls,
};
use crate::{Checkup, Stage};

/// Runs the stages from the proxy to TLS. A returned error belongs to the stage after the last one recorded.
pub async fn check_connection(
    endpoint: &Arc<Endpoint>,
    identity: Option<&Identity>,
    checkup: &mut Checkup,
) -> Result<()> {
    let connector = Connector::new(endpoint, identity, Protocols::Any)?;
    checkup.pass_file_stage();
    let stream = match proxy::choose(endpoint).await? {
        Some(proxy) => {
            let source = if endpoint.proxy.is_some() { "proxy-url" } else { "the environment" };
            let description = format!("{}://{}, from {source}", proxy.scheme(), address_of(&proxy));
            let stream =
                connector.open_tunnel(&proxy).await.map_err(with_advice(&format!("The proxy comes from {source}")))?;
            checkup.pass(Stage::Proxy, format!("{description}, has opened a tunnel"));
            checkup.skip(Stage::Name, "The proxy looks it up");
            checkup.skip(Stage::Tcp, "The proxy connects");
            stream
        }
        None => {
            let why = if is_loopback(&endpoint.server) { "Loopback is never proxied" } else { "None applies" };
            checkup.skip(Stage::Proxy, why);
            check_dns_and_tcp(endpoint, checkup).await?
        }
    };
    let Some(tls) = &connector.tls else {
        checkup.warn(Stage::Tls, "The address has no TLS, so no credentials are sent");
        return Ok(());
    };
    let address = address_of(&endpoint.server);
    let handshake = async { tls.connect(stream).await.map_err(|error| failure(&address, &error)) };
    let description = tls::describe_connection(&with_timeout(&address, handshake).await?);
    if endpoint.insecure {
        checkup.warn(Stage::Tls, format!("{description}. It is not checked (insecure-skip-tls-verify)"));
    } else {
        checkup.pass(Stage::Tls, description);
    }
    Ok(())
}

async fn check_dns_and_tcp(endpoint: &Endpoint, checkup: &mut Checkup) -> Result<Box<dyn Io>> {
    let server = &endpoint.server;
    let host = host_of(server);
    if server.domain().is_some() {
        let lookup = async { lookup_host((&*host, port_of(server))).await.map_err(|error| failure(&host, &error)) };
        let found =
            with_timeout(&host, lookup).await.map_err(with_advice("Check the name, and whether it needs a VPN"))?;
        let ips: Vec<_> = found.take(4).map(|address| address.ip().to_string()).collect();
        checkup.pass(Stage::Name, format!("{host} is {}", ips.join(", ")));
    } else {
        checkup.skip(Stage::Name, format!("{host} is an address"));
    }
    let address = address_of(server);
    let started_at = Instant::now();
    let connect = async { connect_tcp(server).await.map_err(|error| failure(&address, &*error)) };
    let advice = "Check that the cluster is running, and whether it needs a VPN, a tunnel or a proxy";
    let stream = with_timeout(&address, connect).await.map_err(with_advice(advice))?;
    checkup.pass(Stage::Tcp, format!("{address} answered in {} ms", started_at.elapsed().as_millis()));
    Ok(Box::new(stream))
}

/// Returns a function that appends `advice` to an error's message.
pub fn with_advice(advice: &str) -> impl Fn(Error) -> Error {
    move |error| error.map_message(|message| format!("{}. {advice}", message.trim_end_matches('.')))
}

async fn with_timeout<T>(error_prefix: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(CONNECT_TIMEOUT, work).await.unwrap_or_else(|_| Err(failure(error_prefix, &timeout_error(CONNECT_TIMEOUT))))
}
