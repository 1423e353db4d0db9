//! Reads the certificates in a Secret.

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_common::text::count;
use serde_json::Value as Json;
use x509_parser::{certificate::X509Certificate, extensions::GeneralName, pem::Pem};

use crate::{
    health::{DAY_MS, HealthIssue, Tone},
    untyped::{entries, text},
};

const EXPIRY_WARNING_MS: i64 = 14 * DAY_MS;
/// A short-lived certificate gets the warning only in the last fifth of its validity. cert-manager renews it before.
const EXPIRY_WARNING_DIVISOR: i64 = 5;

/// The public details of a certificate, which a server shows to anyone who connects.
pub struct Certificate {
    /// The key in the Secret's data.
    pub(super) key: String,
    pub(super) valid_from: jiff::Timestamp,
    pub(super) expires_at: jiff::Timestamp,
    pub(super) dns_names: Vec<String>,
    pub(super) subject: String,
    pub(super) issuer: String,
}

impl Certificate {
    /// Returns a phrase such as `tls.crt expires in 3 days`.
    pub(super) fn describe_expiry(&self, now: i64) -> String {
        let remaining_ms = self.expires_at.as_millisecond() - now;
        let days = count((remaining_ms.abs() / DAY_MS) as usize, "day");
        if remaining_ms < 0 {
            format!("{} expired {days} ago", self.key)
        } else {
            format!("{} expires in {days}", self.key)
        }
    }

    fn expiry_issue(&self, now: i64) -> Option<HealthIssue> {
        let end = self.expires_at.as_millisecond();
        let lifetime = end - self.valid_from.as_millisecond();
        let warning_start = end - EXPIRY_WARNING_MS.min(lifetime / EXPIRY_WARNING_DIVISOR);
        let issue = if now > end {
            HealthIssue::new(Tone::Bad, "has an expired certificate", &self.describe_expiry(now)).since(Some(end))
        } else {
            HealthIssue::new(Tone::Warning, "has a certificate that expires soon", &self.describe_expiry(now))
                .since(Some(warning_start))
        };
        (now >= warning_start).then_some(issue)
    }
}

/// Reports the first of the certificates that has expired, or soon will.
pub fn expiry_issue(certificates: &[Certificate], now: i64) -> Option<HealthIssue> {
    certificates
        .iter()
        .filter_map(|certificate| certificate.expiry_issue(now))
        .min_by_key(|issue| issue.tone != Tone::Bad)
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
        valid_from: jiff::Timestamp::from_second(certificate.validity().not_before.timestamp()).ok()?,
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
