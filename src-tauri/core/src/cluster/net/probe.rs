//! Finds out whether anything answers at a server's address, on a socket of its own and without credentials.

use std::{io, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{FutureExt, future::pending};
use http::Request;
use tokio::time::timeout;

use super::{address_of, failure, link::Link, route::Route, silent};
use crate::{
    kubeconfig::Endpoint,
    model::{Detail, Error, Result},
};

const PATIENCE: Duration = Duration::from_secs(10);

/// Why there was no answer, or `None` if there was one. A refusal is an answer, in HTTP or in TLS.
/// Fails if the fault is on this side.
pub async fn silence_of(endpoint: &Arc<Endpoint>) -> Result<Option<Error>> {
    let route = Route::new(endpoint, None, false)?;
    let server = &endpoint.server;
    let uri = format!("{}{}/version", server.origin().ascii_serialization(), server.path().trim_end_matches('/'));
    let request =
        Request::get(uri).body(Bytes::new()).map_err(|_| Error::config("the server is not a valid address"))?;
    let ask = async {
        let (link, drive) = match Link::open(&route).await {
            Ok(opened) => opened,
            Err(error) => {
                let is_about_tls = |cause: &io::Error| cause.kind() == io::ErrorKind::InvalidData;
                return (!error.downcast_ref().is_some_and(is_about_tls)).then_some(error);
            }
        };
        let unanswered = tokio::select! {
            outcome = link.send(&request) => outcome.err(),
            never = drive.then(|_| pending()) => never,
        };
        // One that wants a client certificate hangs up after the handshake.
        unanswered.filter(|_| !endpoint.is_tls()).map(|unanswered| unanswered.error)
    };
    let cause = timeout(PATIENCE, ask).await.unwrap_or_else(|_| Some(silent(PATIENCE).into()));
    match cause.map(|cause| failure(&format!("cannot reach {}", address_of(server)), &*cause)) {
        Some(error) if error.detail == Some(Detail::OutOfSockets) => Err(error),
        silence => Ok(silence),
    }
}
