//! Finds out whether anything answers at a server's address, on a socket of its own and without credentials.

use std::{io, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{FutureExt, future::pending};
use http::Request;
use kubetend_common::{Error, ErrorDetail, Result};
use kubetend_kubeconfig::Endpoint;
use tokio::time::timeout;
use tower::BoxError;

use super::{Protocols, address_of, connection::Connection, connector::Connector, failure, timeout_error};

const PROBE_TIMEOUT: Duration = Duration::from_secs(10);

/// Returns why the server did not answer, or `None` if it did. An HTTP error or a TLS rejection counts as an answer.
/// Fails if the problem is local, such as a bad kubeconfig or too many open sockets.
pub async fn probe(endpoint: &Arc<Endpoint>) -> Result<Option<Error>> {
    let connector = Connector::new(endpoint, None, Protocols::Http1)?;
    let server = &endpoint.server;
    let uri = format!("{}{}/version", server.origin().ascii_serialization(), server.path().trim_end_matches('/'));
    let request =
        Request::get(uri).body(Bytes::new()).map_err(|_| Error::invalid_config("the server is not a valid address"))?;
    let outcome = timeout(PROBE_TIMEOUT, expect_any_answer(&connector, &request)).await;
    let Err(cause) = outcome.unwrap_or_else(|_| Err(timeout_error(PROBE_TIMEOUT).into())) else { return Ok(None) };
    let error = failure(&format!("cannot reach {}", address_of(server)), &*cause);
    if error.detail == Some(ErrorDetail::OutOfSockets) { Err(error) } else { Ok(Some(error)) }
}

async fn expect_any_answer(connector: &Connector, request: &Request<Bytes>) -> Result<(), BoxError> {
    let is_tls_error = |cause: &io::Error| cause.kind() == io::ErrorKind::InvalidData;
    let (connection, driver) = match Connection::open(connector).await {
        Ok(opened) => opened,
        Err(error) if error.downcast_ref().is_some_and(is_tls_error) => return Ok(()),
        Err(error) => return Err(error),
    };
    let send_error = tokio::select! {
        outcome = connection.send(request) => outcome.err(),
        never = driver.then(|_| pending()) => never,
    };
    match send_error {
        // A completed TLS handshake is an answer: a server that wants a client certificate hangs up after it.
        Some(send_error) if !connector.endpoint.is_tls() => Err(send_error.error),
        _ => Ok(()),
    }
}
