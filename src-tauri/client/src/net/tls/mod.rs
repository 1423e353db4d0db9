//! Builds a TLS client from a kubeconfig's settings.

mod chain;
mod messages;
mod provider;
mod verifier;

use std::{io, sync::Arc};

use kubetend_common::{Error, Result};
use kubetend_kubeconfig::{Endpoint, Identity};
pub use messages::{describe_connection, explain_error, unsupported};
use rustls::{
    ClientConfig,
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};
use tokio_rustls::{TlsConnector, client::TlsStream};
use url::Url;

pub use self::provider::PROVIDER;
use self::verifier::Verifier;
use super::{Protocols, host_of, socket::Io};

pub type Stream = TlsStream<Box<dyn Io>>;

pub struct Tls {
    connector: TlsConnector,
    verifier: Arc<Verifier>,
    name: ServerName<'static>,
}

impl Tls {
    pub fn for_server(endpoint: &Endpoint, identity: Option<&Identity>, protocols: Protocols) -> Result<Self> {
        let name = if endpoint.tls_server_name.is_empty() {
            host_of(&endpoint.server)
        } else {
            endpoint.tls_server_name.clone()
        };
        let uses_system_roots = endpoint.ca.is_none();
        Self::new(name, Verifier::new(endpoint, uses_system_roots)?, identity, protocols)
    }

    /// A proxy's certificate may be signed by one of the system's CAs or by the cluster's.
    pub fn for_proxy(proxy: &Url, endpoint: &Endpoint, identity: Option<&Identity>) -> Result<Self> {
        let uses_system_roots = true;
        Self::new(host_of(proxy), Verifier::new(endpoint, uses_system_roots)?, identity, Protocols::Http1)
    }

    fn new(name: String, verifier: Verifier, identity: Option<&Identity>, protocols: Protocols) -> Result<Self> {
        let verifier = Arc::new(verifier);
        let builder = ClientConfig::builder_with_provider(PROVIDER.clone()).with_safe_default_protocol_versions();
        let builder = builder
            .map_err(|_| Error::internal("setting up TLS"))?
            .dangerous()
            .with_custom_certificate_verifier(verifier.clone());
        let mut config = match identity {
            Some(identity) => {
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(certified_key(identity)?)))
            }
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = match protocols {
            Protocols::Any => vec![b"h2".into(), b"http/1.1".into()],
            Protocols::Http1 => vec![b"http/1.1".into()],
        };
        let name = ServerName::try_from(name)
            .map_err(|_| Error::invalid_config("the server's host or tls-server-name is not a valid name"))?;
        Ok(Self { connector: Arc::new(config).into(), verifier, name })
    }

    pub(super) async fn connect(&self, stream: Box<dyn Io>) -> io::Result<Stream> {
        self.verifier.load_system_roots().await;
        self.connector.connect(self.name.clone(), stream).await.map_err(explain_error)
    }
}

pub fn is_http2(stream: &Stream) -> bool {
    let (_, connection) = stream.get_ref();
    connection.alpn_protocol() == Some(b"h2")
}

fn parse_pem_certificates(pem: &[u8], what: &str) -> Result<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(pem).map_while(Result::ok).collect();
    if found.is_empty() {
        Err(Error::invalid_config(format!("the {what} holds no PEM certificate")))
    } else {
        Ok(found)
    }
}

fn certified_key(identity: &Identity) -> Result<CertifiedKey> {
    // Go detects a key's format from its content and ignores the PEM label, so the DER is parsed again here.
    let key = PrivateKeyDer::from_pem_slice(&identity.key).ok();
    let key = key.and_then(|key| PrivateKeyDer::try_from(key.secret_der().to_vec()).ok());
    let key =
        key.ok_or_else(|| Error::invalid_config("the client key is not a PEM private key, or has a passphrase"))?;
    let key = provider::signing_key(key).ok_or_else(|| Error::invalid_config(messages::unsupported_client_key()))?;
    let certified = CertifiedKey::new(parse_pem_certificates(&identity.certificate, "client certificate")?, key);
    // Only a mismatch is an error. Any other failure means that rustls cannot parse the certificate (X.509 v1),
    // although the server can.
    match certified.keys_match() {
        Err(rustls::Error::InconsistentKeys(rustls::InconsistentKeys::KeyMismatch)) => {
            Err(Error::invalid_config("the client key does not match the client certificate"))
        }
        _ => Ok(certified),
    }
}
