//! Reads from HTTP servers that are not the API server, such as a Prometheus.

use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Empty, LengthLimitError, Limited};
use hyper::{body::Body, client::conn::http1};
use hyper_util::rt::TokioIo;
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kubeconfig::Endpoint;
use tokio::io::DuplexStream;
use url::Url;

use super::{
    Session, failure,
    net::{Pool, Protocols, ResponseTimeout},
    session::authorize,
};

/// A response of any status, with its whole body.
pub struct WholeResponse {
    pub status: StatusCode,
    pub body: Bytes,
}

/// Connections to one server. They close when it is dropped.
pub struct HttpClient(Arc<Pool>);

impl HttpClient {
    /// Without `ca`, the system's roots are trusted.
    pub fn new(server: &Url, ca: Option<Bytes>) -> Self {
        let endpoint = Endpoint::plain(server.clone(), ca);
        Self(Pool::new(Arc::new(endpoint), Protocols::Http1, Arc::default()))
    }

    /// A redirect to another origin loses the `Authorization` header.
    pub async fn get(&self, request: Request<()>, max_bytes: usize) -> Result<WholeResponse> {
        let response = self.0.send(None, request.map(|()| Bytes::new()), ResponseTimeout::Unlimited).await?;
        read_whole(response, max_bytes).await
    }
}

impl Session {
    /// Reads from a Service through the API server's proxy. A 401 may be the Service's, so it does not renew the login.
    pub async fn get_through_proxy(&self, request: Request<()>, max_bytes: usize) -> Result<WholeResponse> {
        let credential = self.cluster.auth.credential(&*self.requester).await?;
        let identity = credential.identity.as_ref().or(self.access.credentials.identity.as_ref());
        let request = authorize(&request.map(|()| Bytes::new()), &self.access, &credential)?;
        read_whole(self.pool.send(identity, request, ResponseTimeout::Unlimited).await?, max_bytes).await
    }
}

/// Sends one request over a connection that is open already, such as a forwarded one.
pub async fn get_over(connection: DuplexStream, request: Request<()>, max_bytes: usize) -> Result<WholeResponse> {
    let lost = |error: hyper::Error| failure("the connection was lost", &error);
    let (mut sender, driver) = http1::handshake(TokioIo::new(connection)).await.map_err(lost)?;
    let exchange = async move {
        let response = sender.send_request(request.map(|()| Empty::<Bytes>::new())).await.map_err(lost)?;
        read_whole(response, max_bytes).await
    };
    // The driver ends once the exchange has dropped the sender. Its error also reaches the exchange.
    tokio::join!(exchange, driver).0
}

async fn read_whole<B>(response: Response<B>, max_bytes: usize) -> Result<WholeResponse>
where
    B: Body<Error: std::error::Error + Send + Sync + 'static>,
{
    let status = response.status();
    match Limited::new(response.into_body(), max_bytes).collect().await {
        Ok(body) => Ok(WholeResponse { status, body: body.to_bytes() }),
        Err(error) if error.is::<LengthLimitError>() => {
            Err(Error::new(ErrorCode::LimitExceeded, format!("the reply is larger than {} MiB", max_bytes >> 20)))
        }
        Err(error) => Err(failure("the reply was cut off", &*error)),
    }
}
