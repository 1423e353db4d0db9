//! Decodes arbitrary bytes as a Helm release, three times: as the release's JSON, as its gzip, and as its base64.

use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::changes::{diff, yaml};
use crate::helm_record::ReleaseRecord;

pub fn fuzz(bytes: &[u8]) {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    let gzipped = encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap_or_default();
    let as_json = BASE64_STANDARD.encode(gzipped);
    let as_gzip = BASE64_STANDARD.encode(bytes);
    for secret_value in [as_json.as_bytes(), as_gzip.as_bytes(), bytes] {
        let Ok(record) = ReleaseRecord::decode(secret_value, "fuzz") else { continue };
        record.objects().ok();
        let values = record.values().unwrap_or_default();
        values.as_ref().map(yaml);
        diff(None, values.as_ref());
        kubetend_common::text::diff_texts(&record.info.description, &record.manifest);
    }
}
