//! One revision of a release as Helm stores it: JSON, compressed with gzip, then encoded in base64. A Secret adds a
//! second layer of base64.

use std::{
    collections::BTreeMap,
    io::{BufReader, Read, Write},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use kubetend_common::{Error, ErrorCode, Result, json};
use kubetend_kinds::untyped::{entries, text};
use kubetend_kubeconfig::yaml::{Document, documents};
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
    hooks: Option<Vec<HookRecord>>,
    /// Helm 4 sets this to `ssa` or `csa`.
    apply_method: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct HookRecord {
    /// The path of its template in the chart.
    pub path: String,
    pub manifest: String,
    /// Such as `pre-upgrade`.
    pub events: Option<Vec<String>>,
    pub weight: i64,
    pub delete_policies: Option<Vec<String>>,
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
    /// `encoded` has only Helm's own layer of base64. `title` names the object that holds it in errors.
    pub fn decode(encoded: &[u8], title: &str) -> Result<Self> {
        parse(encoded, title)
    }

    pub fn hooks(&self) -> &[HookRecord] {
        self.hooks.as_deref().unwrap_or_default()
    }

    pub fn is_applied_server_side(&self) -> bool {
        self.apply_method == "ssa"
    }

    /// Such as `shop-1.2.0`.
    pub fn chart_title(&self) -> String {
        format!("{}-{}", self.chart.metadata.name, self.chart.metadata.version)
    }

    /// Returns the objects of the manifest.
    pub fn objects(&self) -> Result<Vec<Json>> {
        parse_manifest(&self.manifest)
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

    pub fn to_record(&self) -> Result<ReleaseRecord> {
        let text = serde_json::to_string(&self.0).unwrap_or_default();
        serde_json::from_str(&text).map_err(|_| not_a_release("the revision"))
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

/// Returns the record in a Secret or a ConfigMap, with only Helm's own layer of base64.
pub fn stored_bytes(storage_object: &Json) -> Vec<u8> {
    let stored = text(&storage_object["data"]["release"]);
    if storage_object["kind"] == "ConfigMap" {
        stored.into()
    } else {
        BASE64_STANDARD.decode(stored).unwrap_or_default()
    }
}

pub fn parse_manifest(manifest: &str) -> Result<Vec<Json>> {
    let unreadable =
        |(line, cause)| Error::invalid(format!("line {line} of the release's manifest cannot be read: {cause}"));
    let documents = documents(manifest).map_err(unreadable)?;
    Ok(documents.into_iter().flat_map(Document::into_items).map(|document| document.json).collect())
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
