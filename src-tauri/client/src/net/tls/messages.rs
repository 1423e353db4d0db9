//! TLS messages that a user can act on. The libraries' own messages are debug dumps.

use std::{io, net::IpAddr};

use kubetend_common::Error;
use kubetend_kubeconfig::Access;
use rustls::{
    AlertDescription, CertificateError, ProtocolVersion,
    pki_types::{CertificateDer, ServerName},
};
use x509_parser::{
    oid_registry::{OID_EC_P256, OID_NIST_EC_P384, OID_NIST_EC_P521, OID_SIG_ED25519},
    prelude::{ASN1Time, GeneralName, X509Certificate, X509Name},
    public_key::PublicKey,
};

use super::{Stream, chain::parse, parse_pem_certificates};

const SUPPORTED_KEYS: &str = "RSA of 2,048 to 8,192 bits, P-256, P-384, P-521 or Ed25519";
const MAX_LISTED_NAMES: usize = 6;
pub const MALFORMED: &str = "its certificate is malformed; it must be reissued";
pub const NO_SYSTEM_AUTHORITIES: &str =
    "the kubeconfig names no certificate authority, and this computer has none installed; add the cluster's to it";

pub fn unsupported_client_key() -> String {
    format!("the client key is of a kind that Kubetend does not support; ask for a certificate with {SUPPORTED_KEYS}")
}

pub fn unsupported_server_key() -> String {
    format!("its key is of a kind that Kubetend does not support; the server needs a certificate with {SUPPORTED_KEYS}")
}

fn unsupported_authority_key() -> String {
    format!(
        "the certificate authority's key is of a kind that Kubetend does not support; the cluster needs one with {SUPPORTED_KEYS}"
    )
}

pub fn has_unsupported_key(certificate: &X509Certificate<'_>) -> bool {
    let key = certificate.public_key();
    let curve = key.algorithm.parameters.as_ref().and_then(|parameters| parameters.as_oid().ok());
    match key.parsed() {
        Ok(PublicKey::RSA(rsa)) => !(256..=1025).contains(&rsa.modulus.len()),
        Ok(PublicKey::EC(_)) => {
            !curve.is_some_and(|curve| [OID_EC_P256, OID_NIST_EC_P384, OID_NIST_EC_P521].contains(&curve))
        }
        _ => key.algorithm.algorithm != OID_SIG_ED25519,
    }
}

fn all_have_unsupported_keys(certificates: &[CertificateDer<'_>]) -> bool {
    let is_unsupported = |der| parse(der).is_ok_and(|certificate| has_unsupported_key(&certificate));
    !certificates.is_empty() && certificates.iter().all(is_unsupported)
}

/// Returns a message if the kubeconfig's client certificate, or each of its CAs, has a key that we do not support.
/// kubectl may still accept such a key.
pub fn unsupported(access: &Access) -> Option<String> {
    let read = |pem: &[u8]| parse_pem_certificates(pem, "").unwrap_or_default();
    let identity = access.credentials.identity.as_ref();
    let mut client_leaf = identity.map(|identity| read(&identity.certificate)).unwrap_or_default();
    client_leaf.truncate(1);
    if all_have_unsupported_keys(&client_leaf) {
        return Some(unsupported_client_key());
    }
    let authorities = access.endpoint.ca.as_deref().map(read).unwrap_or_default();
    all_have_unsupported_keys(&authorities).then(unsupported_authority_key)
}

/// Returns the common name, or else the whole distinguished name, cut to 100 characters.
pub fn display_name(name: &X509Name<'_>) -> String {
    let common_name = name.iter_common_name().find_map(|attribute| attribute.as_str().ok());
    common_name.map_or_else(|| name.to_string(), str::to_owned).chars().take(100).collect()
}

pub fn format_date(time: ASN1Time) -> String {
    jiff::Timestamp::from_second(time.timestamp()).map(|time| time.strftime("%F").to_string()).unwrap_or_default()
}

fn issuer_of(leaf: &CertificateDer<'_>) -> String {
    parse(leaf).map(|certificate| display_name(certificate.issuer())).unwrap_or_default()
}

/// Describes an established connection: its TLS and HTTP versions, and the server's certificate.
pub fn describe_connection(stream: &Stream) -> String {
    let (_, connection) = stream.get_ref();
    let version = if connection.protocol_version() == Some(ProtocolVersion::TLSv1_3) { "1.3" } else { "1.2" };
    let protocol = if super::is_http2(stream) { "HTTP/2" } else { "HTTP/1.1" };
    let leaf = connection.peer_certificates().and_then(|chain| parse(chain.first()?).ok());
    let certificate = leaf.map(|leaf| {
        let issuer = display_name(leaf.issuer());
        let expiry = format_date(leaf.validity().not_after);
        format!("; a certificate from \"{issuer}\", valid until {expiry}")
    });
    format!("TLS {version} with {protocol}{}", certificate.unwrap_or_default())
}

/// Returns the DNS names and IP addresses that a certificate is valid for.
fn subject_alternative_names(certificate: &X509Certificate<'_>) -> Vec<String> {
    let Ok(Some(extension)) = certificate.subject_alternative_name() else { return Vec::new() };
    let to_text = |name: &GeneralName<'_>| match name {
        GeneralName::DNSName(name) => Some((*name).to_owned()),
        GeneralName::IPAddress(bytes) => {
            let ipv4 = <[u8; 4]>::try_from(*bytes).map(IpAddr::from);
            let address = ipv4.or_else(|_| <[u8; 16]>::try_from(*bytes).map(IpAddr::from)).ok()?;
            Some(address.to_string())
        }
        _ => None,
    };
    extension.value.general_names.iter().filter_map(to_text).collect()
}

pub fn wrong_name(leaf: &CertificateDer<'_>, wanted: &ServerName<'_>) -> String {
    let Ok(certificate) = parse(leaf) else { return MALFORMED.into() };
    let mut names = subject_alternative_names(&certificate);
    let wanted = wanted.to_str();
    if names.iter().any(|name| *name == wanted) {
        return "its certificate is malformed, or has an unsupported critical extension; it must be reissued".into();
    }
    if names.is_empty() {
        return "its certificate lists no subject alternative name, and a common name does not count; it must be reissued".into();
    }
    if names.len() > MAX_LISTED_NAMES {
        names.splice(MAX_LISTED_NAMES.., ["…".into()]);
    }
    format!(
        "its certificate is not valid for name \"{wanted}\", only for {}; use one of those as the server or as tls-server-name",
        names.join(", ")
    )
}

pub fn chain_error(error: &webpki::Error, leaf: &CertificateDer<'_>, authorities: &[CertificateDer<'_>]) -> String {
    use webpki::Error::*;
    match error {
        _ if all_have_unsupported_keys(authorities) => unsupported_authority_key(),
        UnknownIssuer | InvalidSignatureForPublicKey | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => format!(
            "its certificate, from \"{}\", is not signed by the kubeconfig's certificate authority; if the cluster was recreated, get its kubeconfig again",
            issuer_of(leaf)
        ),
        UnsupportedSignatureAlgorithmContext(_) => {
            "its certificate is signed in a way that is not trusted, such as with SHA-1; it must be reissued".into()
        }
        CertExpired { .. } | CertNotValidYet { .. } | InvalidCertValidity => {
            "an intermediate authority's certificate has expired, or is not valid yet; it must be renewed".into()
        }
        NameConstraintViolation => "its certificate has a name that its authority may not sign for".into(),
        EndEntityUsedAsCa | PathLenConstraintViolated => "its certificate comes from one that may not sign it".into(),
        _ => MALFORMED.into(),
    }
}

pub fn system_verifier_error(error: &rustls::Error, leaf: &CertificateDer<'_>, name: &ServerName<'_>) -> String {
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

/// Replaces a rustls error with a message for the user, of kind `InvalidData`. Returns any other error unchanged.
pub fn explain_error(error: io::Error) -> io::Error {
    use AlertDescription::*;
    use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage, PeerIncompatible};
    let Some(cause) = error.get_ref().and_then(|cause| cause.downcast_ref::<rustls::Error>()) else { return error };
    let message = match cause {
        InvalidCertificate(CertificateError::Other(other)) => {
            other.0.downcast_ref::<Error>().map_or(MALFORMED, |own_error| &own_error.message)
        }
        InvalidCertificate(_) => "it does not hold the key of its certificate",
        InvalidMessage(_) => "it does not use TLS; check the port, and whether the address should begin with http://",
        AlertReceived(CertificateRequired) => "it wants a client certificate, and the context's user has none",
        AlertReceived(CertificateExpired) => "it says that the client certificate has expired; get a new one",
        AlertReceived(
            BadCertificate | UnknownCA | CertificateUnknown | CertificateRevoked | UnsupportedCertificate,
        ) => "it does not accept the client certificate; get the cluster's kubeconfig again",
        AlertReceived(UnrecognisedName) => {
            "it does not serve this name; check the server's address and tls-server-name"
        }
        AlertReceived(HandshakeFailure | InsufficientSecurity | ProtocolVersion) | PeerIncompatible(_) => {
            "it shares no TLS version or cipher with Kubetend; it must offer TLS 1.2 or 1.3 with AES-GCM or ChaCha20 over X25519 or a NIST curve, or it wants a client certificate"
        }
        AlertReceived(_) => "it aborted the TLS handshake; its log may say why",
        _ => "it violated the TLS protocol; a proxy or firewall may be interfering",
    };
    io::Error::new(io::ErrorKind::InvalidData, message.to_owned())
}
