//! Summarizes ConfigMaps and Secrets. Their values are not part of a summary.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_client::Session;
use kubetend_common::{clock::now_ms, text::count};
use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{entries, meta, text};
use serde_json::Value as Json;
use x509_parser::{certificate::X509Certificate, extensions::GeneralName, pem::Pem};

use super::{Fact, builder::SummaryBuilder};
use crate::insight::reader::{FetchKey, secret_path};

const DAY_MS: i64 = 86_400_000;
const EXPIRY_WARNING_MS: i64 = 14 * DAY_MS;

/// The public details of a certificate, which a server shows to anyone who connects.
struct CertificateSummary {
    /// The key in the Secret's data.
    key: String,
    expires_at: i64,
    facts: Vec<Fact>,
}

pub fn summarize_config_map(builder: &mut SummaryBuilder<'_>) {
    let key_count = ["data", "binaryData"].into_iter().flat_map(|field| entries(&builder.object[field])).count();
    let keys = count(key_count, "key");
    builder.add_fields(&[("Immutable", "/immutable")]);
    let sentence = match builder.add_users() {
        Some(0) => format!("It has {keys}, and no workload or pod refers to it"),
        Some(users) => format!("It has {keys}, and is used by {}", count(users, "object")),
        None => format!("It has {keys}"),
    };
    builder.set_health(Tone::Plain, sentence);
}

pub fn summarize_secret(builder: &mut SummaryBuilder<'_>) {
    builder.add_fields(&[("Type", "/type")]);
    summarize_config_map(builder);
    if !entries(&builder.object["data"]).any(|(key, _)| is_certificate_key(key)) {
        return;
    }
    let Some(certificates) = fetch_certificates(builder) else { return };
    for certificate in certificates.iter() {
        builder.start_chapter(&format!("Certificate {}", certificate.key));
        for fact in &certificate.facts {
            builder.add_fact(fact.clone());
        }
    }
    if let Some(first_to_expire) = certificates.iter().min_by_key(|certificate| certificate.expires_at) {
        set_health_by_expiry(builder, first_to_expire);
    }
}

fn is_certificate_key(key: &str) -> bool {
    key.ends_with(".crt")
}

fn fetch_certificates(builder: &mut SummaryBuilder<'_>) -> Option<Arc<Vec<CertificateSummary>>> {
    let path = secret_path(&builder.target.namespace, &builder.target.name);
    let read = move |session: Session| async move {
        let secret: Json = session.get_json(&path).await?;
        let values = entries(&secret["data"]).filter(|(key, _)| is_certificate_key(key));
        Ok(values.filter_map(|(key, value)| parse_certificate(key, text(value))).collect::<Vec<_>>())
    };
    let version = meta(builder.object, "resourceVersion").parse().unwrap_or_default();
    builder.reader.fetch(FetchKey::new(&builder.target.context, "secrets", ""), version, read)
}

fn set_health_by_expiry(builder: &mut SummaryBuilder<'_>, certificate: &CertificateSummary) {
    let key = &certificate.key;
    let remaining_ms = certificate.expires_at - now_ms();
    let days = count((remaining_ms.abs() / DAY_MS) as usize, "day");
    if remaining_ms < 0 {
        builder.set_health(Tone::Bad, format!("Its certificate {key} expired {days} ago"));
    } else {
        let tone = if remaining_ms < EXPIRY_WARNING_MS { Tone::Warning } else { Tone::Good };
        builder.set_health(tone, format!("Its certificate {key} expires in {days}"));
    }
}

/// Reads the first certificate of a PEM chain that is encoded in base64.
fn parse_certificate(key: &str, encoded: &str) -> Option<CertificateSummary> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let pem = Pem::iter_from_buffer(&bytes).map_while(Result::ok).find(|pem| pem.label == "CERTIFICATE")?;
    let certificate = pem.parse_x509().ok()?;
    let expires_at = jiff::Timestamp::from_second(certificate.validity().not_after.timestamp()).ok()?;
    let facts = vec![
        Fact::new("Expires", expires_at.strftime("%F %R UTC").to_string()),
        Fact::new("Names", dns_names(&certificate).join(", ")),
        Fact::new("Subject", certificate.subject().to_string()),
        Fact::new("Issuer", certificate.issuer().to_string()),
    ];
    Some(CertificateSummary { key: key.to_owned(), expires_at: expires_at.as_millisecond(), facts })
}

fn dns_names<'a>(certificate: &'a X509Certificate<'_>) -> Vec<&'a str> {
    let Ok(Some(extension)) = certificate.subject_alternative_name() else { return Vec::new() };
    let names = extension.value.general_names.iter().filter_map(|name| match name {
        GeneralName::DNSName(name) => Some(*name),
        _ => None,
    });
    names.collect()
}
