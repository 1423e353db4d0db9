//! What happened in TLS, in sentences that a user can act on. The libraries' own are debug dumps.

use std::{io, net::IpAddr};

use rustls::{
    AlertDescription, CertificateError, ProtocolVersion,
    pki_types::{CertificateDer, ServerName},
};
use x509_parser::{
    oid_registry::{OID_EC_P256, OID_NIST_EC_P384, OID_NIST_EC_P521, OID_SIG_ED25519},
    prelude::{ASN1Time, GeneralName, X509Certificate, X509Name},
    public_key::PublicKey,
};

use super::{Stream, certificates, chain::parse};
use crate::{kubeconfig::Access, model::Error};

const KEYS: &str = "RSA of 2,048 to 8,192 bits, P-256, P-384, P-521 or Ed25519";
const MOST_NAMES: usize = 6;
pub const MALFORMED: &str = "its certificate is malformed; it must be issued anew";
pub const NO_SYSTEM_AUTHORITIES: &str =
    "the kubeconfig names no certificate authority, and this computer has none installed; add the cluster's to it";

pub fn weak_client_key() -> String {
    format!("the client key is of a kind that Kubetend does not support; ask for a certificate with {KEYS}")
}

pub fn weak_server_key() -> String {
    format!("its key is of a kind that Kubetend does not support; the server needs a certificate with {KEYS}")
}

fn weak_authority() -> String {
    format!(
        "the certificate authority's key is of a kind that Kubetend does not support; the cluster needs one with {KEYS}"
    )
}

pub fn has_an_unsupported_key(certificate: &X509Certificate<'_>) -> bool {
    let key = certificate.public_key();
    let curve = key.algorithm.parameters.as_ref().and_then(|parameters| parameters.as_oid().ok());
    match key.parsed() {
        Ok(PublicKey::RSA(rsa)) => !(256..=1025).contains(&rsa.modulus.len()),
        Ok(PublicKey::EC(_)) => {
            !curve.is_some_and(|it| [OID_EC_P256, OID_NIST_EC_P384, OID_NIST_EC_P521].contains(&it))
        }
        _ => key.algorithm.algorithm != OID_SIG_ED25519,
    }
}

fn all_unsupported(certificates: &[CertificateDer<'_>]) -> bool {
    !certificates.is_empty() && certificates.iter().all(|it| parse(it).is_ok_and(|it| has_an_unsupported_key(&it)))
}

/// What the kubeconfig alone shows to be beyond us, though kubectl may take it.
pub fn unsupported(access: &Access) -> Option<String> {
    let read = |pem: &[u8]| certificates(pem, "").unwrap_or_default();
    let mut own = access.credentials.identity.as_ref().map(|it| read(&it.certificate)).unwrap_or_default();
    own.truncate(1);
    let authorities = access.endpoint.ca.as_deref().map(read).unwrap_or_default();
    all_unsupported(&own).then(weak_client_key).or_else(|| all_unsupported(&authorities).then(weak_authority))
}

pub fn name_of(name: &X509Name<'_>) -> String {
    let common = name.iter_common_name().find_map(|it| it.as_str().ok());
    common.map_or_else(|| name.to_string(), str::to_owned).chars().take(100).collect()
}

pub fn day(time: ASN1Time) -> String {
    jiff::Timestamp::from_second(time.timestamp()).map(|it| it.strftime("%F").to_string()).unwrap_or_default()
}

fn issuer_of(leaf: &CertificateDer<'_>) -> String {
    parse(leaf).map(|it| name_of(it.issuer())).unwrap_or_default()
}

/// A connection that was made.
pub fn describe(stream: &Stream) -> String {
    let connection = stream.get_ref().1;
    let version = if connection.protocol_version() == Some(ProtocolVersion::TLSv1_3) { "1.3" } else { "1.2" };
    let protocol = if super::is_http2(stream) { "HTTP/2" } else { "HTTP/1.1" };
    let leaf = connection.peer_certificates().and_then(|chain| parse(chain.first()?).ok());
    let origin = leaf.map(|it| {
        format!("; a certificate from \"{}\", valid until {}", name_of(it.issuer()), day(it.validity().not_after))
    });
    format!("TLS {version} with {protocol}{}", origin.unwrap_or_default())
}

pub fn wrong_name(leaf: &CertificateDer<'_>, wanted: &ServerName<'_>) -> String {
    let Ok(certificate) = parse(leaf) else { return MALFORMED.into() };
    let listed = certificate.subject_alternative_name().ok().flatten();
    let name = |name: &GeneralName<'_>| match name {
        GeneralName::DNSName(name) => Some((*name).to_owned()),
        GeneralName::IPAddress(bytes) => {
            let address = <[u8; 4]>::try_from(*bytes).map(IpAddr::from);
            Some(address.or_else(|_| <[u8; 16]>::try_from(*bytes).map(IpAddr::from)).ok()?.to_string())
        }
        _ => None,
    };
    let mut names: Vec<_> = listed.iter().flat_map(|it| &it.value.general_names).filter_map(name).collect();
    let wanted = wanted.to_str();
    if names.iter().any(|name| *name == wanted) {
        return "its certificate is malformed, or has a critical extension that nobody here knows; it must be issued anew".into();
    }
    if names.is_empty() {
        return "its certificate lists no subject alternative name, and a common name does not count; it must be issued anew".into();
    }
    if names.len() > MOST_NAMES {
        names.splice(MOST_NAMES.., ["…".into()]);
    }
    format!(
        "its certificate is not valid for name \"{wanted}\", only for {}; use one of those as the server or as tls-server-name",
        names.join(", ")
    )
}

pub fn of_a_path(error: &webpki::Error, leaf: &CertificateDer<'_>, authorities: &[CertificateDer<'_>]) -> String {
    use webpki::Error::*;
    match error {
        _ if all_unsupported(authorities) => weak_authority(),
        UnknownIssuer | InvalidSignatureForPublicKey | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => format!(
            "its certificate, from \"{}\", is not signed by the kubeconfig's certificate authority; if the cluster was made anew, get its kubeconfig again",
            issuer_of(leaf)
        ),
        UnsupportedSignatureAlgorithmContext(_) => {
            "its certificate is signed in a way that is not trusted, such as with SHA-1; it must be issued anew".into()
        }
        CertExpired { .. } | CertNotValidYet { .. } | InvalidCertValidity => {
            "an intermediate authority's certificate has expired, or is not valid yet; it must be renewed".into()
        }
        NameConstraintViolation => "its certificate has a name that its authority may not sign for".into(),
        EndEntityUsedAsCa | PathLenConstraintViolated => "its certificate comes from one that may not sign it".into(),
        _ => MALFORMED.into(),
    }
}

pub fn of_the_system(error: &rustls::Error, leaf: &CertificateDer<'_>, name: &ServerName<'_>) -> String {
    use CertificateError::*;
    match error {
        rustls::Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => wrong_name(leaf, name),
        rustls::Error::InvalidCertificate(
            Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. },
        ) => "its certificate has expired, or is not valid yet; check this computer's clock, or have it renewed".into(),
        _ => format!(
            "this computer does not trust its certificate, from \"{}\"; give the cluster a certificate-authority in the kubeconfig",
            issuer_of(leaf)
        ),
    }
}

/// Leaves any error that is not rustls's as it is.
pub fn in_words(error: io::Error) -> io::Error {
    use AlertDescription::*;
    use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage, PeerIncompatible};
    let Some(cause) = error.get_ref().and_then(|cause| cause.downcast_ref::<rustls::Error>()) else { return error };
    let sentence = match cause {
        InvalidCertificate(CertificateError::Other(other)) => {
            other.0.downcast_ref::<Error>().map_or(MALFORMED, |ours| &ours.message)
        }
        InvalidCertificate(_) => "it does not hold the key of its certificate",
        InvalidMessage(_) => {
            "it does not answer in TLS; check the port, and whether the address should begin with http://"
        }
        AlertReceived(CertificateRequired) => "it wants a client certificate, and the context's user has none",
        AlertReceived(CertificateExpired) => "it says that the client certificate has expired; get a new one",
        AlertReceived(
            BadCertificate | UnknownCA | CertificateUnknown | CertificateRevoked | UnsupportedCertificate,
        ) => "it does not accept the client certificate; get the cluster's kubeconfig again",
        AlertReceived(UnrecognisedName) => {
            "it does not serve this name; check the server's address and tls-server-name"
        }
        AlertReceived(HandshakeFailure | InsufficientSecurity | ProtocolVersion) | PeerIncompatible(_) => {
            "it and Kubetend agree on no way to speak TLS; it must offer TLS 1.2 or 1.3 with AES-GCM or ChaCha20 over X25519 or a NIST curve, or it wants a client certificate"
        }
        AlertReceived(_) => "it broke off TLS; its log may say why",
        _ => "it broke the rules of TLS; something between here and there may be meddling",
    };
    io::Error::new(io::ErrorKind::InvalidData, sentence.to_owned())
}
