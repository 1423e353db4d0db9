//! Helm's releases, from the Secrets in which Helm 3 and 4 keep them.

mod record;

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use serde::Serialize;
use serde_json::Value as Json;

use self::record::Metadata;
pub use self::record::Record;
use super::lens::{Lens, Sight, names, secret_path};
use crate::{
    changes::{diff, diff_texts, yaml},
    cluster::Session,
    model::Result,
    object::{text, time},
    util::blocking,
    view::ViewSource,
    watch::Entry,
};

/// Each takes a read of its own.
const MAX_READS: usize = 300;

/// One revision of a release. What only its record holds is `""` until that has been read.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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
    /// Helm's note. That of a failure is left out, since it may quote a value.
    pub description: String,
    /// When it was deployed, in milliseconds since the epoch.
    pub at: Option<i64>,
}

/// What a revision holds. Any of it may be secret.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReleaseContent {
    /// Helm's note, in full.
    pub description: String,
    /// The values that were given, as YAML.
    pub values: String,
    /// What was installed.
    pub manifest: String,
    /// The hunks of a unified diff of the values, from the other revision.
    pub values_diff: String,
    /// The same, of the manifest.
    pub manifest_diff: String,
}

/// One row for each revision, with Helm's labels.
pub fn records(lens: &mut Lens, source: &ViewSource) -> Sight {
    lens.see(names(source, "secrets").label_selector("owner=helm"))
}

fn revision(entry: &Entry) -> u64 {
    entry.label("version").and_then(|it| it.parse().ok()).unwrap_or_default()
}

async fn record(session: Session, key: String) -> Result<Record> {
    let (namespace, name) = key.split_once('/').unwrap_or_default();
    let secret: Json = session.object(&secret_path(namespace, name)).await?;
    blocking(move || Record::unpack(text(&secret["data"]["release"]), &key)).await
}

/// Without `with_record`, only what its labels say.
pub fn release(lens: &mut Lens, context: &str, entry: &Entry, with_record: bool) -> Release {
    let (label, key) = (|name| entry.label(name).unwrap_or_default().to_owned(), entry.key().to_owned());
    let read = |session| async move {
        let record = record(session, key).await?;
        let (Metadata { name, version, app_version }, info) = (record.chart.metadata, record.info);
        let description = info.description.split_inclusive("failed").next().unwrap_or_default().to_owned();
        Ok(([name, version, app_version, description], time(&info.last_deployed.into())))
    };
    let about = with_record.then(|| lens.fetch([context, "secrets", entry.key()], entry.version(), read)).flatten();
    let ([chart, version, app_version, description], at) = about.map(Arc::unwrap_or_clone).unwrap_or_default();
    let labelled =
        ["createdAt", "modifiedAt"].into_iter().find_map(|name| label(name).parse::<i64>().ok()?.checked_mul(1000));
    Release {
        context: context.into(),
        namespace: entry.namespace_and_name().0.into(),
        name: label("name"),
        revision: revision(entry),
        status: label("status"),
        chart,
        version,
        app_version,
        description,
        at: at.or(labelled),
    }
}

pub fn newest(lens: &mut Lens, sources: &[ViewSource]) -> Vec<Release> {
    let mut newest = BTreeMap::new();
    for source in sources {
        for entry in records(lens, source).entries() {
            let key = [entry.label("name").unwrap_or_default(), entry.namespace_and_name().0, &source.context]
                .map(str::to_owned);
            let known = newest.entry(key).or_insert_with(|| entry.clone());
            if revision(entry) > revision(known) {
                *known = entry.clone();
            }
        }
    }
    newest
        .iter()
        .enumerate()
        .map(|(index, ([.., context], entry))| release(lens, context, entry, index < MAX_READS))
        .collect()
}

/// Newest first.
fn revisions(lens: &mut Lens, context: &str, namespace: &str, name: &str) -> Vec<Arc<Entry>> {
    let sight = records(lens, &ViewSource::new(context, Some(namespace)));
    let mut own: Vec<_> = sight.entries().filter(|entry| entry.label("name") == Some(name)).cloned().collect();
    own.sort_by_key(|entry| Reverse(revision(entry)));
    own
}

pub fn history(lens: &mut Lens, context: &str, namespace: &str, name: &str) -> Vec<Release> {
    let own = revisions(lens, context, namespace, name);
    own.iter().enumerate().map(|(index, entry)| release(lens, context, entry, index < MAX_READS)).collect()
}

pub fn content(
    lens: &mut Lens,
    context: &str,
    namespace: &str,
    name: &str,
    [shown, other]: [u64; 2],
) -> Option<ReleaseContent> {
    let own = revisions(lens, context, namespace, name);
    let [shown, other] = [shown, other].map(|number| own.iter().find(|entry| revision(entry) == number));
    let (shown, other) = (shown?, other.map(|entry| entry.key().to_owned()));
    let key = shown.key().to_owned();
    let read = |session: Session| async move {
        let earlier = match other {
            Some(other) => Some(record(session.clone(), other).await?),
            None => None,
        };
        let record = record(session, key).await?;
        let (earlier, values) = (earlier.unwrap_or_default(), record.values()?);
        Ok(ReleaseContent {
            description: record.info.description,
            values: values.as_ref().map(yaml).unwrap_or_default(),
            values_diff: diff(earlier.values()?.as_ref(), values.as_ref()),
            manifest_diff: diff_texts(&earlier.manifest, &record.manifest),
            manifest: record.manifest,
        })
    };
    lens.fetch([context, "secrets", "content"], shown.version(), read).map(Arc::unwrap_or_clone)
}
