//! Verifies a server's certificate against the kubeconfig's CAs or the system's, unless verification is turned off.

use std::sync::{Arc, LazyLock};

use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kubeconfig::Endpoint;
use rustls::{
    CertificateError, DigitallySignedStruct, OtherError, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::verify_tls13_signature_with_raw_key,
    pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime},
    server::ParsedCertificate,
};
use webpki::RawPublicKeyEntity;

use super::{
    chain, messages, parse_pem_certificates,
    provider::{PROVIDER, SIGNATURES},
};

static SYSTEM_VERIFIER: LazyLock<Option<rustls_platform_verifier::Verifier>> =
    LazyLock::new(|| rustls_platform_verifier::Verifier::new(PROVIDER.clone()).ok());

#[derive(Debug)]
pub struct Verifier {
    authorities: Vec<CertificateDer<'static>>,
    uses_system_roots: bool,
    skips_verification: bool,
}

impl Verifier {
    pub fn new(endpoint: &Endpoint, uses_system_roots: bool) -> Result<Self> {
        let authorities =
            endpoint.ca.as_ref().map(|pem| parse_pem_certificates(pem, "certificate authority")).transpose()?;
        Ok(Self {
            authorities: authorities.unwrap_or_default(),
            uses_system_roots,
            skips_verification: endpoint.insecure,
        })
    }

    /// Loads the system's CAs on a blocking thread, if this verifier needs them and they are not loaded yet.
    pub async fn load_system_roots(&self) {
        if self.uses_system_roots && !self.skips_verification && LazyLock::get(&SYSTEM_VERIFIER).is_none() {
            tokio::task::spawn_blocking(|| LazyLock::force(&SYSTEM_VERIFIER)).await.ok();
        }
    }
}

fn certificate_error(message: String) -> rustls::Error {
    CertificateError::Other(OtherError(Arc::new(Error::new(ErrorCode::Unreachable, message)))).into()
}

/// Extracts the key with x509-parser, because rustls would parse the whole certificate and reject X.509 v1.
fn public_key_of(leaf: &CertificateDer<'_>) -> Result<SubjectPublicKeyInfoDer<'static>, rustls::Error> {
    let certificate = chain::parse(leaf).map_err(certificate_error)?;
    if messages::has_unsupported_key(&certificate) {
        return Err(certificate_error(messages::unsupported_server_key()));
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
        if self.skips_verification {
            return Ok(ServerCertVerified::assertion());
        }
        let verify_with_kubeconfig = || {
            ParsedCertificate::try_from(leaf)
                .and_then(|parsed| rustls::client::verify_server_name(&parsed, name))
                .map_err(|_| messages::wrong_name(leaf, name))?;
            chain::verify(leaf, intermediates, &self.authorities, now)
        };
        let verify_with_system = || {
            let system = SYSTEM_VERIFIER.as_ref().ok_or(messages::NO_SYSTEM_AUTHORITIES)?;
            let outcome = system.verify_server_cert(leaf, intermediates, name, ocsp, now);
            outcome.map(drop).map_err(|error| messages::system_verifier_error(&error, leaf, name))
        };
        let outcome = if self.authorities.is_empty() {
            verify_with_system()
        } else if self.uses_system_roots {
            // If both fail, the user sees why the kubeconfig's CAs did.
            verify_with_kubeconfig().or_else(|message| verify_with_system().or(Err(message)))
        } else {
            verify_with_kubeconfig()
        };
        outcome.map(|()| ServerCertVerified::assertion()).map_err(certificate_error)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let key = public_key_of(leaf)?;
        let key = RawPublicKeyEntity::try_from(&key).map_err(|_| CertificateError::BadEncoding)?;
        let for_scheme = SIGNATURES.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let mut algorithms = for_scheme.flat_map(|(_, algorithms)| *algorithms);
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
        verify_tls13_signature_with_raw_key(message, &public_key_of(leaf)?, signed, &SIGNATURES)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        SIGNATURES.supported_schemes()
    }
}
