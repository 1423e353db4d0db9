//! ConfigMaps and Secrets. Their values are not part of a summary.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value as Json;
use x509_parser::{extensions::GeneralName, pem::Pem};

use super::{Fact, page::Page};
use crate::{
    cluster::Session,
    insight::lens::secret_path,
    object::{entries, meta, text},
    util::{count, now_ms},
    watch::Tone,
};

const DAY: i64 = 86_400_000;

pub fn config_map(page: &mut Page<'_>) {
    let keys = count(["data", "binaryData"].into_iter().flat_map(|it| entries(&page.object[it])).count(), "key");
    page.fields(&[("Immutable", "/immutable")]);
    let sentence = match page.users(page.refers_to_it()) {
        Some(0) => format!("It has {keys}, and no workload or pod refers to it"),
        Some(users) => format!("It has {keys}, and is used by {}", count(users, "object")),
        None => format!("It has {keys}"),
    };
    page.health(Tone::Plain, sentence);
}

pub fn secret(page: &mut Page<'_>) {
    page.fields(&[("Type", "/type")]);
    config_map(page);
    let is_a_certificate = |key: &str| key.ends_with(".crt");
    if !entries(&page.object["data"]).any(|(key, _)| is_a_certificate(key)) {
        return;
    }
    let path = secret_path(&page.target.namespace, &page.target.name);
    let read = move |session: Session| async move {
        let secret: Json = session.object(&path).await?;
        let each = entries(&secret["data"]).filter(|(key, _)| is_a_certificate(key));
        Ok(each.filter_map(|(key, value)| Some((key.to_owned(), certificate(text(value))?))).collect::<Vec<_>>())
    };
    let version = meta(page.object, "resourceVersion").parse().unwrap_or_default();
    let certificates = page.lens.fetch([&page.target.context, "secrets", ""], version, read).unwrap_or_default();
    for (key, (_, facts)) in certificates.iter() {
        page.chapter(&format!("Certificate {key}"));
        facts.iter().for_each(|fact| page.add(fact.clone()));
    }
    if let Some((key, (end, _))) = certificates.iter().min_by_key(|(_, (end, _))| *end) {
        let left = end - now_ms();
        let days = count((left.abs() / DAY) as usize, "day");
        if left < 0 {
            page.health(Tone::Bad, format!("Its certificate {key} expired {days} ago"));
        } else {
            let tone = if left < 14 * DAY { Tone::Warning } else { Tone::Good };
            page.health(tone, format!("Its certificate {key} expires in {days}"));
        }
    }
}

/// The first of a chain: when it ends, and what it tells anyone who connects.
fn certificate(encoded: &str) -> Option<(i64, Vec<Fact>)> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let pem = Pem::iter_from_buffer(&bytes).map_while(Result::ok).find(|pem| pem.label == "CERTIFICATE")?;
    let certificate = pem.parse_x509().ok()?;
    let end = jiff::Timestamp::from_second(certificate.validity().not_after.timestamp()).ok()?;
    let names = certificate
        .subject_alternative_name()
        .ok()
        .flatten()
        .map(|it| it.value.general_names.clone())
        .unwrap_or_default();
    let names: Vec<_> = names
        .into_iter()
        .filter_map(|it| if let GeneralName::DNSName(name) = it { Some(name) } else { None })
        .collect();
    let facts = vec![
        Fact::new("Expires", end.strftime("%F %R UTC").to_string()),
        Fact::new("Names", names.join(", ")),
        Fact::new("Subject", certificate.subject().to_string()),
        Fact::new("Issuer", certificate.issuer().to_string()),
    ];
    Some((end.as_millisecond(), facts))
}
