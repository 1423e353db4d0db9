//! Secrets. Their values are not part of a summary.

mod annotations;
mod certificate;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

pub use self::{
    annotations::SecretAnnotations,
    certificate::{Certificate, certificates, expiry_issue},
};
use super::config_map::{Keys, immutability_loss, summarize_keys_and_users};
use crate::{
    effects::{Loss, ObjectUpdate},
    health::Verdict,
    rules::Rules,
    summary::{Fact, SummaryBuilder},
};

pub const TLS_TYPE: &str = "kubernetes.io/tls";

/// Whether an object of any kind is a core Secret. Other API groups have kinds of the same name.
pub fn is_secret(object: &Json) -> bool {
    object["kind"] == "Secret" && object["apiVersion"] == "v1"
}

/// Returns the size of each of a Secret's values, in bytes.
pub fn value_sizes(secret: &Json) -> BTreeMap<String, usize> {
    let decoded_len = |base64: &Json| base64.as_str().unwrap_or_default().trim_end_matches('=').len() * 3 / 4;
    secret["data"].as_object().into_iter().flatten().map(|(key, value)| (key.clone(), decoded_len(value))).collect()
}

#[derive(Default, Deserialize)]
pub(super) struct Secret {
    r#type: String,
    immutable: Option<bool>,
    data: Keys,
}

impl Rules for Secret {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary.add_text("Type", &self.r#type);
        summary.add_text("Immutable", &self.immutable);
        summarize_keys_and_users(summary, self.data.len());
        if self.data.keys().any(|key| certificate::is_certificate_key(key)) {
            add_certificates(summary);
        }
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        immutability_loss(update, update.parse_before::<Self>().immutable, self.immutable)
    }
}

fn add_certificates(summary: &mut SummaryBuilder<'_>) {
    let Some(certificates) = summary.reader.certificates() else { return };
    for certificate in certificates.iter() {
        summary.start_card(&format!("Certificate {}", certificate.key));
        summary.add_fact(Fact { at: Some(certificate.expires_at.as_millisecond()), ..Fact::new("Expires", "") });
        summary.add_text("DNS names", &certificate.dns_names);
        summary.add_text("Subject", &certificate.subject);
        summary.add_text("Issuer", &certificate.issuer);
    }
    let Some(first_to_expire) = certificates.iter().min_by_key(|certificate| certificate.expires_at) else { return };
    match expiry_issue(&certificates, summary.now) {
        Some(issue) => summary.set_health(issue.status(), format!("The certificate {}", issue.detail)),
        None => {
            let expiry = first_to_expire.describe_expiry(summary.now);
            summary.set_health(Verdict::Healthy, format!("The certificate {expiry}"));
        }
    }
}
