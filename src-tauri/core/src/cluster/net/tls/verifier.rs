//! Who is trusted: the kubeconfig's authorities, the system's, or anyone.

use std::sync::{Arc, LazyLock};

use rustls::{
    CertificateError, DigitallySignedStruct, OtherError, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::verify_tls13_signature_with_raw_key,
    pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime},
    server::ParsedCertificate,
};
use webpki::RawPublicKeyEntity;

use super::{
    certificates, chain,
    provider::{PROVIDER, SIGNATURES},
    words,
};
use crate::{
    kubeconfig::Endpoint,
    model::{Error, ErrorCode, Result},
};

static SYSTEM: LazyLock<Option<rustls_platform_verifier::Verifier>> =
    LazyLock::new(|| rustls_platform_verifier::Verifier::new(PROVIDER.clone()).ok());

#[derive(Debug)]
pub struct Verifier {
    authorities: Vec<CertificateDer<'static>>,
    asks_the_system: bool,
    trusts_anyone: bool,
}

impl Verifier {
    pub fn new(endpoint: &Endpoint, asks_the_system: bool) -> Result<Self> {
        let listed = endpoint.ca.as_ref().map(|pem| certificates(pem, "certificate authority")).transpose()?;
        Ok(Self { authorities: listed.unwrap_or_default(), asks_the_system, trusts_anyone: endpoint.insecure })
    }

    /// Reads the system's authorities if they are needed, once, and off the async threads.
    pub async fn prepare(&self) {
        if self.asks_the_system && !self.trusts_anyone && LazyLock::get(&SYSTEM).is_none() {
            tokio::task::spawn_blocking(|| LazyLock::force(&SYSTEM)).await.ok();
        }
    }
}

fn refusal(sentence: String) -> rustls::Error {
    CertificateError::Other(OtherError(Arc::new(Error::new(ErrorCode::Unreachable, sentence)))).into()
}

/// rustls would parse the whole certificate for it, and so refuse one of version 1.
fn key_of(leaf: &CertificateDer<'_>) -> Result<SubjectPublicKeyInfoDer<'static>, rustls::Error> {
    let certificate = chain::parse(leaf).map_err(refusal)?;
    if words::has_an_unsupported_key(&certificate) {
        return Err(refusal(words::weak_server_key()));
    }
    Ok(certificate.public_key().raw.to_vec().into())
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.trusts_anyone {
            return Ok(ServerCertVerified::assertion());
        }
        let by_the_kubeconfig = || {
            let named = ParsedCertificate::try_from(leaf).and_then(|it| rustls::client::verify_server_name(&it, name));
            named.map_err(|_| words::wrong_name(leaf, name))?;
            chain::verify(leaf, intermediates, &self.authorities, now)
        };
        let by_the_system = || {
            let system = SYSTEM.as_ref().ok_or(words::NO_SYSTEM_AUTHORITIES)?;
            let outcome = system.verify_server_cert(leaf, intermediates, name, ocsp, now);
            outcome.map(drop).map_err(|error| words::of_the_system(&error, leaf, name))
        };
        let outcome = match (self.authorities.is_empty(), self.asks_the_system) {
            (true, _) => by_the_system(),
            (false, true) => by_the_kubeconfig().or_else(|sentence| by_the_system().or(Err(sentence))),
            (false, false) => by_the_kubeconfig(),
        };
        outcome.map(|()| ServerCertVerified::assertion()).map_err(refusal)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let key = key_of(leaf)?;
        let key = RawPublicKeyEntity::try_from(&key).map_err(|_| CertificateError::BadEncoding)?;
        let of_the_scheme = SIGNATURES.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let mut algorithms = of_the_scheme.flat_map(|(_, algorithms)| *algorithms);
        if algorithms.any(|algorithm| key.verify_signature(*algorithm, message, signed.signature()).is_ok()) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        Err(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature_with_raw_key(message, &key_of(leaf)?, signed, &SIGNATURES)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        SIGNATURES.supported_schemes()
    }
}
