//! One revision of a release as Helm stores it: JSON, compressed with gzip, then encoded in base64. A Secret adds a
//! second layer of base64.

use std::{
    collections::BTreeMap,
    io::{BufReader, Read, Write},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use kubetend_common::{Error, ErrorCode, Result, json};
use kubetend_kinds::untyped::entries;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{
    Value as Json,
    value::{RawValue, to_raw_value},
};

const MAX_DECOMPRESSED_BYTES: u64 = 64 << 20;

/// Deserializing skips the chart's own files, which make up most of a record.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ReleaseRecord {
    pub chart: Chart,
    pub info: ReleaseInfo,
    pub manifest: String,
    config: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Chart {
    pub metadata: ChartMetadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ChartMetadata {
    pub name: String,
    pub version: String,
    pub app_version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ReleaseInfo {
    pub description: String,
    pub last_deployed: Option<String>,
}

impl ReleaseRecord {
    /// `encoded` is the Secret's `data.release`. `secret` names the Secret in errors.
    pub fn decode(encoded: &str, secret: &str) -> Result<Self> {
        let title = format!("the Secret {secret}");
        parse(&BASE64_STANDARD.decode(encoded).map_err(|_| not_a_release(&title))?, &title)
    }

    /// Returns the values that the user gave to Helm, or `None` if there were none.
    pub fn values(&self) -> Result<Option<Json>> {
        let text = self.config.as_ref().map_or("null", |config| config.get());
        json::check_tree_size(text.as_bytes(), "the release")?;
        let values: Json = serde_json::from_str(text).map_err(|error| Error::malformed(&error))?;
        let has_values = entries(&values).next().is_some();
        Ok(has_values.then_some(values))
    }
}

/// A whole record. Its fields stay as Helm wrote them, so that writing it back changes only what was set.
pub struct RawRecord(BTreeMap<String, Box<RawValue>>);

impl RawRecord {
    /// `encoded` has only Helm's own layer of base64. `title` names the object that holds it in errors.
    pub fn decode(encoded: &[u8], title: &str) -> Result<Self> {
        parse(encoded, title).map(Self)
    }

    /// Returns null if the record lacks the field.
    pub fn get(&self, field: &str) -> Json {
        self.0.get(field).and_then(|value| serde_json::from_str(value.get()).ok()).unwrap_or_default()
    }

    /// Encodes the record with new values for some of its fields.
    pub fn encode_with(&self, fields: &[(&str, Json)]) -> Result<String> {
        let encode = || -> std::io::Result<String> {
            let mut record = self.0.clone();
            for (field, value) in fields {
                record.insert((*field).into(), to_raw_value(value)?);
            }
            let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
            gzip.write_all(&serde_json::to_vec(&record)?)?;
            Ok(BASE64_STANDARD.encode(gzip.finish()?))
        };
        encode().map_err(|_| Error::internal("encoding a Helm release"))
    }
}

fn parse<T: DeserializeOwned>(encoded: &[u8], title: &str) -> Result<T> {
    let gzipped = BASE64_STANDARD.decode(encoded).map_err(|_| not_a_release(title))?;
    let mut decompressed = BufReader::new(GzDecoder::new(&*gzipped).take(MAX_DECOMPRESSED_BYTES));
    serde_json::from_reader(&mut decompressed).map_err(|_| {
        let has_reached_limit = decompressed.get_ref().limit() == 0;
        if !has_reached_limit {
            return not_a_release(title);
        }
        let message = format!("the release in {title} is larger than {} MiB", MAX_DECOMPRESSED_BYTES >> 20);
        Error::new(ErrorCode::LimitExceeded, message)
    })
}

fn not_a_release(title: &str) -> Error {
    Error::new(ErrorCode::Server, format!("{title} is not a release as Helm stores one"))
}
