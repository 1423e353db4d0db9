//! Reads Helm's releases from the Secrets in which Helm 3 and 4 keep them. Each revision has one Secret.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use kubetend_client::Session;
use kubetend_common::{Result, task::blocking, text::diff_texts};
use kubetend_connections::watch::Entry;
use kubetend_kinds::{
    resources::SECRETS,
    untyped::{text, time},
};
use serde::Serialize;
use serde_json::Value as Json;

use super::reader::{CacheSnapshot, ClusterReader, FetchKey, secret_path, table_rows};
use crate::{
    changes::{diff, yaml},
    helm_record::{ChartMetadata, ReleaseRecord},
    view::ViewSource,
};

/// How many records one answer reads. Each record takes a request of its own.
const MAX_RECORDS_READ: usize = 300;

/// One revision of a release. The chart's details and the description are `""` until its Secret has been read.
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

/// The fields of a [`Release`] that come from its record instead of its Secret's labels.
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

/// Returns one table row for each revision, with Helm's labels.
pub fn watch_release_secrets(reader: &mut ClusterReader, source: &ViewSource) -> CacheSnapshot {
    reader.watch(table_rows(source, SECRETS).label_selector("owner=helm"))
}

fn revision_number(secret: &Entry) -> u64 {
    secret.label("version").and_then(|version| version.parse().ok()).unwrap_or_default()
}

async fn read_record(session: Session, secret_key: String) -> Result<ReleaseRecord> {
    let (namespace, name) = secret_key.split_once('/').unwrap_or_default();
    let secret: Json = session.get_json(&secret_path(namespace, name)).await?;
    blocking(move || ReleaseRecord::decode(text(&secret["data"]["release"]), &secret_key)).await
}

fn fetch_details(reader: &mut ClusterReader, context: &str, secret: &Entry) -> Option<RecordDetails> {
    let secret_key = secret.key().to_owned();
    let read = |session| async move {
        let ReleaseRecord { chart, info, .. } = read_record(session, secret_key).await?;
        let ChartMetadata { name, version, app_version } = chart.metadata;
        // The reason for a failure may quote a value, so the description ends at that word.
        let description = info.description.split_inclusive("failed").next().unwrap_or_default().to_owned();
        let deployed_at = time(&info.last_deployed.into());
        Ok(RecordDetails { chart: name, chart_version: version, app_version, description, deployed_at })
    };
    reader.fetch(FetchKey::new(context, SECRETS, secret.key()), secret.version(), read).map(Arc::unwrap_or_clone)
}

/// Describes the revision that a Secret holds. Without `with_record`, it uses only the Secret's labels.
pub fn describe_revision(reader: &mut ClusterReader, context: &str, secret: &Entry, with_record: bool) -> Release {
    let details = if with_record { fetch_details(reader, context, secret) } else { None };
    let details = details.unwrap_or_default();
    let label = |name| secret.label(name).unwrap_or_default();
    let time_from_labels = ["createdAt", "modifiedAt"].into_iter().find_map(|name| {
        let seconds: i64 = label(name).parse().ok()?;
        seconds.checked_mul(1000)
    });
    let (namespace, _) = secret.namespace_and_name();
    Release {
        context: context.into(),
        namespace: namespace.into(),
        name: label("name").into(),
        revision: revision_number(secret),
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
    let mut latest_secrets = BTreeMap::new();
    for source in sources {
        for secret in watch_release_secrets(reader, source).entries() {
            let (namespace, _) = secret.namespace_and_name();
            let key = ReleaseKey {
                name: secret.label("name").unwrap_or_default().to_owned(),
                namespace: namespace.to_owned(),
                context: source.context.clone(),
            };
            let latest = latest_secrets.entry(key).or_insert_with(|| secret.clone());
            if revision_number(secret) > revision_number(latest) {
                *latest = secret.clone();
            }
        }
    }
    latest_secrets
        .iter()
        .enumerate()
        .map(|(index, (key, secret))| describe_revision(reader, &key.context, secret, index < MAX_RECORDS_READ))
        .collect()
}

/// Returns the Secrets of one release, newest first.
fn revision_secrets(reader: &mut ClusterReader, context: &str, namespace: &str, name: &str) -> Vec<Arc<Entry>> {
    let snapshot = watch_release_secrets(reader, &ViewSource::new(context, Some(namespace)));
    let mut secrets: Vec<_> = snapshot.entries().filter(|secret| secret.label("name") == Some(name)).cloned().collect();
    secrets.sort_by_key(|secret| Reverse(revision_number(secret)));
    secrets
}

pub fn history(reader: &mut ClusterReader, context: &str, namespace: &str, name: &str) -> Vec<Release> {
    let secrets = revision_secrets(reader, context, namespace, name);
    secrets
        .iter()
        .enumerate()
        .map(|(index, secret)| describe_revision(reader, context, secret, index < MAX_RECORDS_READ))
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
    let secrets = revision_secrets(reader, context, namespace, name);
    let find_secret = |number| secrets.iter().find(|secret| revision_number(secret) == number);
    let secret = find_secret(revision)?;
    let secret_key = secret.key().to_owned();
    let base_key = find_secret(base_revision).map(|base| base.key().to_owned());
    let read = |session: Session| async move {
        let base = match base_key {
            Some(base_key) => read_record(session.clone(), base_key).await?,
            None => ReleaseRecord::default(),
        };
        let record = read_record(session, secret_key).await?;
        let values = record.values()?;
        Ok(ReleaseContent {
            description: record.info.description,
            values: values.as_ref().map(yaml).unwrap_or_default(),
            values_diff: diff(base.values()?.as_ref(), values.as_ref()),
            manifest_diff: diff_texts(&base.manifest, &record.manifest),
            manifest: record.manifest,
        })
    };
    reader.fetch(FetchKey::new(context, SECRETS, "content"), secret.version(), read).map(Arc::unwrap_or_clone)
}
