//! Secrets. Their values are not part of a summary.

mod annotations;
mod certificate;

use kubetend_common::text::count;
use serde::Deserialize;
use serde_json::Value as Json;

pub use self::{
    annotations::SecretAnnotations,
    certificate::{Certificate, certificates},
};
use super::config_map::{Keys, immutability_loss, summarize_keys_and_users};
use crate::{
    effects::{Loss, ObjectUpdate},
    health::Tone,
    rules::Rules,
    summary::SummaryBuilder,
};

const DAY_MS: i64 = 86_400_000;
const EXPIRY_WARNING_MS: i64 = 14 * DAY_MS;

/// Whether an object of any kind is a core Secret. Other API groups have kinds of the same name.
pub fn is_secret(object: &Json) -> bool {
    object["kind"] == "Secret" && object["apiVersion"] == "v1"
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
        summary.start_chapter(&format!("Certificate {}", certificate.key));
        summary.add_text("Expires", &certificate.expires_at.strftime("%F %R UTC").to_string());
        summary.add_text("Names", &certificate.dns_names);
        summary.add_text("Subject", &certificate.subject);
        summary.add_text("Issuer", &certificate.issuer);
    }
    let Some(first_to_expire) = certificates.iter().min_by_key(|certificate| certificate.expires_at) else { return };
    let key = &first_to_expire.key;
    let remaining_ms = first_to_expire.expires_at.as_millisecond() - summary.now;
    let days = count((remaining_ms.abs() / DAY_MS) as usize, "day");
    if remaining_ms < 0 {
        summary.set_health(Tone::Bad, format!("Its certificate {key} expired {days} ago"));
    } else {
        let tone = if remaining_ms < EXPIRY_WARNING_MS { Tone::Warning } else { Tone::Good };
        summary.set_health(tone, format!("Its certificate {key} expires in {days}"));
    }
}
