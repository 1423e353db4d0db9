//! Opens a connection one step at a time, and says how each went.

use std::{sync::Arc, time::Instant};

use tokio::{net::lookup_host, time::timeout};

use super::{
    Io, address_of, failure, host_of, is_loopback, port_of, proxy,
    route::{CONNECT_TIMEOUT, Route, tcp},
    silent, tls,
};
use crate::{
    kubeconfig::{Endpoint, Identity},
    model::{Checkup, Error, Result, Stage},
};

/// From the proxy to TLS. A failure belongs to the step after the last that was noted.
pub async fn trace(endpoint: &Arc<Endpoint>, identity: Option<&Identity>, checkup: &mut Checkup) -> Result<()> {
    let route = Route::new(endpoint, identity, true)?;
    checkup.confirm_the_file();
    let stream = match proxy::choose(endpoint).await? {
        Some(proxy) => {
            let origin = if endpoint.proxy.is_some() { "proxy-url" } else { "the environment" };
            let named = format!("{}://{}, from {origin}", proxy.scheme(), address_of(&proxy));
            let stream = route.through(&proxy).await.map_err(advised(&format!("The proxy comes from {origin}")))?;
            checkup.pass(Stage::Proxy, format!("{named}, has opened a tunnel"));
            checkup.skip(Stage::Name, "The proxy looks it up");
            checkup.skip(Stage::Tcp, "The proxy connects");
            stream
        }
        None => {
            let why = if is_loopback(&endpoint.server) { "Loopback is never proxied" } else { "None applies" };
            checkup.skip(Stage::Proxy, why);
            directly(endpoint, checkup).await?
        }
    };
    let Some(tls) = &route.tls else {
        checkup.warn(Stage::Tls, "The address has no TLS, so no credentials are sent");
        return Ok(());
    };
    let address = address_of(&endpoint.server);
    let handshake = async { tls.connect(stream).await.map_err(|error| failure(&address, &error)) };
    match tls::describe(&in_time(&address, handshake).await?) {
        made if endpoint.insecure => {
            checkup.warn(Stage::Tls, format!("{made}. It is not checked (insecure-skip-tls-verify)"))
        }
        made => checkup.pass(Stage::Tls, made),
    }
    Ok(())
}

async fn directly(endpoint: &Endpoint, checkup: &mut Checkup) -> Result<Box<dyn Io>> {
    let (server, host) = (&endpoint.server, host_of(&endpoint.server));
    if server.domain().is_some() {
        let lookup = async { lookup_host((&*host, port_of(server))).await.map_err(|error| failure(&host, &error)) };
        let found = in_time(&host, lookup).await.map_err(advised("Check the name, and whether it needs a VPN"))?;
        let found: Vec<_> = found.take(4).map(|address| address.ip().to_string()).collect();
        checkup.pass(Stage::Name, format!("{host} is {}", found.join(", ")));
    } else {
        checkup.skip(Stage::Name, format!("{host} is an address"));
    }
    let (address, began) = (address_of(server), Instant::now());
    let connect = async { tcp(server).await.map_err(|error| failure(&address, &*error)) };
    let advice = "Check that the cluster is running, and whether it needs a VPN, a tunnel or a proxy";
    let stream = in_time(&address, connect).await.map_err(advised(advice))?;
    checkup.pass(Stage::Tcp, format!("{address} answered in {} ms", began.elapsed().as_millis()));
    Ok(Box::new(stream))
}

pub fn advised(advice: &str) -> impl Fn(Error) -> Error {
    move |error| Error { message: format!("{}. {advice}", error.message.trim_end_matches('.')), ..error }
}

async fn in_time<T>(what: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(CONNECT_TIMEOUT, work).await.unwrap_or_else(|_| Err(failure(what, &silent(CONNECT_TIMEOUT))))
}
