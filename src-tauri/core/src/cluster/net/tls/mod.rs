//! TLS as a kubeconfig describes it.

mod chain;
mod provider;
mod verifier;
mod words;

use std::{io, sync::Arc};

use rustls::{
    ClientConfig,
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};
use tokio_rustls::{TlsConnector, client::TlsStream};
use url::Url;
pub use words::{describe, in_words, unsupported};

use self::{provider::PROVIDER, verifier::Verifier};
use super::{host_of, socket::Io};
use crate::{
    kubeconfig::{Endpoint, Identity},
    model::{Error, Result},
};

pub type Stream = TlsStream<Box<dyn Io>>;

pub struct Tls {
    connector: TlsConnector,
    verifier: Arc<Verifier>,
    name: ServerName<'static>,
}

impl Tls {
    pub fn for_server(endpoint: &Endpoint, identity: Option<&Identity>, http2: bool) -> Result<Self> {
        let name = if endpoint.tls_server_name.is_empty() {
            host_of(&endpoint.server)
        } else {
            endpoint.tls_server_name.clone()
        };
        Self::new(name, Verifier::new(endpoint, endpoint.ca.is_none())?, identity, http2)
    }

    /// A proxy's certificate may come from the system's authorities or from the cluster's.
    pub fn for_proxy(proxy: &Url, endpoint: &Endpoint, identity: Option<&Identity>) -> Result<Self> {
        Self::new(host_of(proxy), Verifier::new(endpoint, true)?, identity, false)
    }

    fn new(name: String, verifier: Verifier, identity: Option<&Identity>, http2: bool) -> Result<Self> {
        let verifier = Arc::new(verifier);
        let builder = ClientConfig::builder_with_provider(PROVIDER.clone()).with_safe_default_protocol_versions();
        let builder = builder
            .map_err(|_| Error::internal("setting up TLS"))?
            .dangerous()
            .with_custom_certificate_verifier(verifier.clone());
        let mut config = match identity {
            Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(certified(identity)?))),
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = if http2 { vec![b"h2".into(), b"http/1.1".into()] } else { vec![b"http/1.1".into()] };
        let name = ServerName::try_from(name)
            .map_err(|_| Error::config("the server's host or tls-server-name is not a valid name"))?;
        Ok(Self { connector: Arc::new(config).into(), verifier, name })
    }

    pub(super) async fn connect(&self, stream: Box<dyn Io>) -> io::Result<Stream> {
        self.verifier.prepare().await;
        self.connector.connect(self.name.clone(), stream).await.map_err(in_words)
    }
}

pub fn is_http2(stream: &Stream) -> bool {
    stream.get_ref().1.alpn_protocol() == Some(b"h2")
}

fn certificates(pem: &[u8], what: &str) -> Result<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(pem).map_while(Result::ok).collect();
    if found.is_empty() { Err(Error::config(format!("the {what} holds no PEM certificate"))) } else { Ok(found) }
}

fn certified(identity: &Identity) -> Result<CertifiedKey> {
    // Go tells a key's form by its content, whatever its label says.
    let key = PrivateKeyDer::from_pem_slice(&identity.key).ok();
    let key = key.and_then(|key| PrivateKeyDer::try_from(key.secret_der().to_vec()).ok());
    let key = key.ok_or_else(|| Error::config("the client key is not a PEM private key, or has a passphrase"))?;
    let key = provider::signing_key(key).ok_or_else(|| Error::config(words::weak_client_key()))?;
    let certified = CertifiedKey::new(certificates(&identity.certificate, "client certificate")?, key);
    // Any other failure means that rustls cannot parse the certificate (X.509 v1), which the server can.
    match certified.keys_match() {
        Err(rustls::Error::InconsistentKeys(rustls::InconsistentKeys::KeyMismatch)) => {
            Err(Error::config("the client key does not match the client certificate"))
        }
        _ => Ok(certified),
    }
}
