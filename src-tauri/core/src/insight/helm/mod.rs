//! Reads Helm's releases from the Secrets or ConfigMaps in which Helm 3 and 4 keep them, one for each revision.

mod objects;

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use kubetend_client::{Kind, Session};
use kubetend_common::{Result, task::blocking, text::diff_texts};
use kubetend_connections::watch::Entry;
use kubetend_kinds::{
    resources::{CONFIG_MAPS, SECRETS},
    untyped::{text, time},
};
use serde::Serialize;
use serde_json::Value as Json;

pub use self::objects::{ReleaseObject, objects};
use super::reader::{ClusterReader, FetchKey, object_path, table_rows};
use crate::{
    changes::{diff, yaml},
    helm_record::{ChartMetadata, ReleaseRecord, stored_bytes},
    view::ViewSource,
};

/// How many records one answer reads. Each record takes a request of its own.
const MAX_RECORDS_READ: usize = 300;

/// One revision of a release. The chart's details and the description are `""` until its record has been read.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Release {
    /// A context's id.
    pub context: String,
    /// Its namespace.
    pub namespace: String,
    /// The release's name.
    pub name: String,
    /// Counts up from 1.
    pub revision: u64,
    /// `deployed`, `failed`, `superseded`, `pending-upgrade` and so on.
    pub status: String,
    /// The chart's name.
    pub chart: String,
    /// The chart's version.
    pub version: String,
    /// The version of what the chart installs.
    pub app_version: String,
    /// Helm's description. The reason for a failure is left out, since it may quote a value.
    pub description: String,
    /// When it was deployed, in milliseconds since the epoch.
    pub at: Option<i64>,
}

/// What a revision holds. Any of it may be secret.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReleaseContent {
    /// Helm's description, in full.
    pub description: String,
    /// The values that were given, as YAML.
    pub values: String,
    /// The manifest that Helm installed.
    pub manifest: String,
    /// The hunks of a unified diff of the values, from the other revision.
    pub values_diff: String,
    /// The hunks of a unified diff of the manifest, from the other revision.
    pub manifest_diff: String,
}

/// The fields of a [`Release`] that come from its record instead of its labels.
#[derive(Clone, Default)]
struct RecordDetails {
    chart: String,
    chart_version: String,
    app_version: String,
    description: String,
    deployed_at: Option<i64>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ReleaseKey {
    name: String,
    namespace: String,
    context: String,
}

/// The table row of the Secret or the ConfigMap that holds one revision.
#[derive(Clone)]
pub struct RevisionRow {
    resource: &'static str,
    entry: Arc<Entry>,
}

impl RevisionRow {
    pub fn release_name(&self) -> &str {
        self.entry.label("name").unwrap_or_default()
    }

    fn number(&self) -> u64 {
        self.entry.label("version").and_then(|version| version.parse().ok()).unwrap_or_default()
    }

    async fn read_record(self, session: &Session) -> Result<ReleaseRecord> {
        let (namespace, name) = self.entry.namespace_and_name();
        let stored: Json = session.get_json(&object_path(&Kind::new(self.resource, "v1", ""), namespace, name)).await?;
        let title = format!("the {} {}", text(&stored["kind"]), self.entry.key());
        blocking(move || ReleaseRecord::decode(&stored_bytes(&stored), &title)).await
    }
}

pub fn watch_revisions(reader: &mut ClusterReader, source: &ViewSource) -> Vec<RevisionRow> {
    let mut rows = Vec::new();
    for resource in [SECRETS, CONFIG_MAPS] {
        let snapshot = reader.watch(table_rows(source, resource).label_selector("owner=helm"));
        rows.extend(snapshot.entries().map(|entry| RevisionRow { resource, entry: entry.clone() }));
    }
    rows
}

fn fetch_details(reader: &mut ClusterReader, context: &str, row: &RevisionRow) -> Option<RecordDetails> {
    let owned_row = row.clone();
    let read = |session| async move {
        let ReleaseRecord { chart, info, .. } = owned_row.read_record(&session).await?;
        let ChartMetadata { name, version, app_version } = chart.metadata;
        // The reason for a failure may quote a value, so the description ends at that word.
        let description = info.description.split_inclusive("failed").next().unwrap_or_default().to_owned();
        let deployed_at = time(&info.last_deployed.into());
        Ok(RecordDetails { chart: name, chart_version: version, app_version, description, deployed_at })
    };
    let key = FetchKey::new(context, row.resource, row.entry.key());
    reader.fetch(key, row.entry.version(), read).map(Arc::unwrap_or_clone)
}

/// Without `with_record`, it uses only the labels.
pub fn describe_revision(reader: &mut ClusterReader, context: &str, row: &RevisionRow, with_record: bool) -> Release {
    let details = if with_record { fetch_details(reader, context, row) } else { None };
    let details = details.unwrap_or_default();
    let label = |name| row.entry.label(name).unwrap_or_default();
    let time_from_labels = ["createdAt", "modifiedAt"].into_iter().find_map(|name| {
        let seconds: i64 = label(name).parse().ok()?;
        seconds.checked_mul(1000)
    });
    let (namespace, _) = row.entry.namespace_and_name();
    Release {
        context: context.into(),
        namespace: namespace.into(),
        name: row.release_name().into(),
        revision: row.number(),
        status: label("status").into(),
        chart: details.chart,
        version: details.chart_version,
        app_version: details.app_version,
        description: details.description,
        at: details.deployed_at.or(time_from_labels),
    }
}

/// Returns the newest revision of each release.
pub fn latest_releases(reader: &mut ClusterReader, sources: &[ViewSource]) -> Vec<Release> {
    let mut latest_rows = BTreeMap::new();
    for source in sources {
        for row in watch_revisions(reader, source) {
            let (namespace, _) = row.entry.namespace_and_name();
            let key = ReleaseKey {
                name: row.release_name().to_owned(),
                namespace: namespace.to_owned(),
                context: source.context.clone(),
            };
            let latest = latest_rows.entry(key).or_insert_with(|| row.clone());
            if row.number() > latest.number() {
                *latest = row;
            }
        }
    }
    latest_rows
        .iter()
        .enumerate()
        .map(|(index, (key, row))| describe_revision(reader, &key.context, row, index < MAX_RECORDS_READ))
        .collect()
}

/// Returns the revisions of one release, newest first.
fn revisions_of(reader: &mut ClusterReader, context: &str, namespace: &str, name: &str) -> Vec<RevisionRow> {
    let mut rows = watch_revisions(reader, &ViewSource::new(context, Some(namespace)));
    rows.retain(|row| row.release_name() == name);
    rows.sort_by_key(|row| Reverse(row.number()));
    rows
}

pub fn history(reader: &mut ClusterReader, context: &str, namespace: &str, name: &str) -> Vec<Release> {
    let rows = revisions_of(reader, context, namespace, name);
    rows.iter()
        .enumerate()
        .map(|(index, row)| describe_revision(reader, context, row, index < MAX_RECORDS_READ))
        .collect()
}

/// Returns the values and the manifest of `revision`, with their diffs from `base_revision`. A base that does not
/// exist counts as empty.
pub fn content(
    reader: &mut ClusterReader,
    context: &str,
    namespace: &str,
    name: &str,
    [revision, base_revision]: [u64; 2],
) -> Option<ReleaseContent> {
    let rows = revisions_of(reader, context, namespace, name);
    let find_row = |number| rows.iter().find(|row| row.number() == number).cloned();
    let row = find_row(revision)?;
    let base_row = find_row(base_revision);
    let key = FetchKey::new(context, row.resource, "content");
    let version = row.entry.version();
    let read = |session: Session| async move {
        let base = match base_row {
            Some(base_row) => base_row.read_record(&session).await?,
            None => ReleaseRecord::default(),
        };
        let record = row.read_record(&session).await?;
        let values = record.values()?;
        Ok(ReleaseContent {
            description: record.info.description,
            values: values.as_ref().map(yaml).unwrap_or_default(),
            values_diff: diff(base.values()?.as_ref(), values.as_ref()),
            manifest_diff: diff_texts(&base.manifest, &record.manifest),
            manifest: record.manifest,
        })
    };
    reader.fetch(key, version, read).map(Arc::unwrap_or_clone)
}
