//! Takes any bytes for a Helm release: as its JSON, as its gzip, and as its base64.

use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::helm::Record;
use crate::changes::{diff, diff_texts, yaml};

pub fn exercise(bytes: &[u8]) {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    let packed = packer.write_all(bytes).and_then(|()| packer.finish()).unwrap_or_default();
    for once in [BASE64_STANDARD.encode(packed).as_bytes(), BASE64_STANDARD.encode(bytes).as_bytes(), bytes] {
        let Ok(record) = Record::unpack(&BASE64_STANDARD.encode(once), "fuzz") else { continue };
        let values = record.values().unwrap_or_default();
        values.as_ref().map(yaml);
        diff(None, values.as_ref());
        diff_texts(&record.info.description, &record.manifest);
    }
}
