//! Decodes one revision as Helm stores it: JSON, compressed with gzip, then encoded in base64. The Secret adds a
//! second layer of base64.

use std::io::{BufReader, Read};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::read::GzDecoder;
use kubetend_common::{Error, ErrorCode, Result, json};
use kubetend_kinds::untyped::entries;
use serde::Deserialize;
use serde_json::{Value as Json, value::RawValue};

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
        let not_a_release =
            || Error::new(ErrorCode::Server, format!("the Secret {secret} is not a release as Helm stores one"));
        let gzipped = BASE64_STANDARD
            .decode(encoded)
            .and_then(|secret_value| BASE64_STANDARD.decode(secret_value))
            .map_err(|_| not_a_release())?;
        let mut decompressed = BufReader::new(GzDecoder::new(&*gzipped).take(MAX_DECOMPRESSED_BYTES));
        serde_json::from_reader(&mut decompressed).map_err(|_| {
            let has_reached_limit = decompressed.get_ref().limit() == 0;
            if !has_reached_limit {
                return not_a_release();
            }
            let message =
                format!("the release in the Secret {secret} is larger than {} MiB", MAX_DECOMPRESSED_BYTES >> 20);
            Error::new(ErrorCode::LimitExceeded, message)
        })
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
