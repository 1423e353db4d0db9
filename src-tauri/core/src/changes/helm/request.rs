//! The requests with which a caller asks for a change to a Helm release.

use serde::Deserialize;

/// A Helm release.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct ReleaseRef {
    /// The default is the context's.
    pub namespace: Option<String>,
    /// The release's name.
    pub name: String,
}

impl ReleaseRef {
    /// An empty `namespace` is the context's.
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: Some(namespace.into()), name: name.into() }
    }
}

/// Which release to roll back, and to what.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct HelmRollback {
    /// The release.
    #[serde(flatten)]
    pub release: ReleaseRef,
    /// The default is the one before the newest.
    pub revision: Option<u64>,
    /// Whether a server-side apply takes fields from the managers that own them.
    pub force: Option<bool>,
    /// Whether the preview may show the release's values, and those of its Secrets.
    pub reveal: Option<bool>,
}

impl HelmRollback {
    /// Not forced, and with nothing revealed.
    pub fn new(release: ReleaseRef, revision: u64) -> Self {
        Self { release, revision: Some(revision), force: None, reveal: None }
    }
}

/// Which release to upgrade, and to what.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HelmUpgrade {
    /// The release.
    #[serde(flatten)]
    pub release: ReleaseRef,
    /// As Helm takes it: `repo/name`, an `oci://` or `https://` URL, or a path. The default is the chart that the
    /// release has stored, which works only for a chart without subcharts.
    pub chart: Option<String>,
    /// A version of `chart`, or a range. The default is the latest.
    pub version: Option<String>,
    /// YAML that replaces all the values that the release was given. The default is to keep those.
    pub values: Option<String>,
    /// The revision whose values were edited. If it is given, the upgrade is refused once another one is deployed.
    pub edited_revision: Option<u64>,
    /// Whether a server-side apply takes fields from the managers that own them.
    pub force: Option<bool>,
    /// Whether the preview may show the release's values, and those of its Secrets.
    pub reveal: Option<bool>,
}

impl HelmUpgrade {
    /// With the release's own chart and values.
    pub fn new(release: ReleaseRef) -> Self {
        Self { release, chart: None, version: None, values: None, edited_revision: None, force: None, reveal: None }
    }
}
