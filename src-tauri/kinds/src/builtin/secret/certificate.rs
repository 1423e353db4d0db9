//! Reads the certificates in a Secret.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value as Json;
use x509_parser::{certificate::X509Certificate, extensions::GeneralName, pem::Pem};

use crate::untyped::{entries, text};

/// The public details of a certificate, which a server shows to anyone who connects.
pub struct Certificate {
    /// The key in the Secret's data.
    pub(super) key: String,
    pub(super) expires_at: jiff::Timestamp,
    pub(super) dns_names: Vec<String>,
    pub(super) subject: String,
    pub(super) issuer: String,
}

pub fn is_certificate_key(key: &str) -> bool {
    key.ends_with(".crt")
}

/// Parses the certificates under the keys that end in `.crt`. The Secret must still have its values.
pub fn certificates(secret: &Json) -> Vec<Certificate> {
    let values = entries(&secret["data"]).filter(|(key, _)| is_certificate_key(key));
    values.filter_map(|(key, value)| parse_certificate(key, text(value))).collect()
}

/// Reads the first certificate of a PEM chain that is encoded in base64.
fn parse_certificate(key: &str, encoded: &str) -> Option<Certificate> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let pem = Pem::iter_from_buffer(&bytes).map_while(Result::ok).find(|pem| pem.label == "CERTIFICATE")?;
    let certificate = pem.parse_x509().ok()?;
    Some(Certificate {
        key: key.to_owned(),
        expires_at: jiff::Timestamp::from_second(certificate.validity().not_after.timestamp()).ok()?,
        dns_names: dns_names(&certificate),
        subject: certificate.subject().to_string(),
        issuer: certificate.issuer().to_string(),
    })
}

fn dns_names(certificate: &X509Certificate<'_>) -> Vec<String> {
    let Ok(Some(extension)) = certificate.subject_alternative_name() else { return Vec::new() };
    let names = extension.value.general_names.iter().filter_map(|name| match name {
        GeneralName::DNSName(name) => Some((*name).to_owned()),
        _ => None,
    });
    names.collect()
}
