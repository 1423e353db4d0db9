//! Makes the certificate of one loan's listener. Its authority signs nothing else, and no key is written to disk.

use std::{error::Error as StdError, sync::Arc};

use kubetend_client::TLS_PROVIDER;
use kubetend_common::{Error, ErrorCode, Result};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};
use rustls::ServerConfig;
use tokio_rustls::TlsAcceptor;

pub struct ServerIdentity {
    pub authority_pem: String,
    pub acceptor: TlsAcceptor,
}

impl ServerIdentity {
    pub fn generate() -> Result<Self> {
        generate().map_err(|error| Error::new(ErrorCode::Internal, format!("cannot make a certificate: {error}")))
    }
}

fn generate() -> Result<ServerIdentity, Box<dyn StdError>> {
    let mut authority = CertificateParams::default();
    authority.distinguished_name.push(DnType::CommonName, "Kubetend loan CA");
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

    let mut server = CertificateParams::new(["127.0.0.1".to_owned()])?;
    server.distinguished_name.push(DnType::CommonName, "Kubetend loan");
    server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    // Python's TLS client refuses a certificate without this.
    server.use_authority_key_identifier_extension = true;
    let key = KeyPair::generate()?;
    let certificate = server.signed_by(&key, &authority)?;

    let config = ServerConfig::builder_with_provider(TLS_PROVIDER.clone())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![certificate.into()], key.into())?;
    Ok(ServerIdentity { authority_pem: authority.pem(), acceptor: Arc::new(config).into() })
}
