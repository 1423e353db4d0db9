//! One revision as Helm stores it: JSON, in gzip, in base64, in a Secret's base64.

use std::io::Read;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value as Json, value::RawValue};

use crate::{
    json,
    model::{Error, ErrorCode, Result},
    object::entries,
};

const MAX_RELEASE: u64 = 64 << 20;

/// The chart's own files, which are most of it, are passed over.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Record {
    pub chart: Chart,
    pub info: Info,
    pub manifest: String,
    config: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Chart {
    pub metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub version: String,
    pub app_version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Info {
    pub description: String,
    pub last_deployed: Option<String>,
}

impl Record {
    pub fn unpack(stored: &str, secret: &str) -> Result<Self> {
        let foreign =
            || Error::new(ErrorCode::Server, format!("the Secret {secret} is not a release as Helm stores one"));
        let packed =
            BASE64_STANDARD.decode(stored).and_then(|once| BASE64_STANDARD.decode(once)).map_err(|_| foreign())?;
        let mut plain = std::io::BufReader::new(flate2::read::GzDecoder::new(&*packed).take(MAX_RELEASE));
        serde_json::from_reader(&mut plain).map_err(|_| match plain.get_ref().limit() {
            0 => {
                let message = format!("the release in the Secret {secret} is larger than {} MiB", MAX_RELEASE >> 20);
                Error::new(ErrorCode::LimitExceeded, message)
            }
            _ => foreign(),
        })
    }

    /// `None` if none was given.
    pub fn values(&self) -> Result<Option<Json>> {
        let text = self.config.as_ref().map_or("null", |config| config.get());
        json::check_tree_size(text.as_bytes(), "the release")?;
        let values: Json = serde_json::from_str(text).map_err(|error| Error::malformed(&error))?;
        Ok(Some(values).filter(|values| entries(values).next().is_some()))
    }
}
