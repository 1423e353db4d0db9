//! Rebuilds a chart from the copy that Helm stores in each revision.

use std::{
    fs,
    path::{Component, Path},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_common::{Error, Result};
use kubetend_kinds::untyped::{list, text};
use serde_json::Value as Json;

use crate::helm_record::{RawRecord, ReleaseRecord};

/// Each file's path in the chart, and its content.
pub struct ChartFiles(Vec<(String, Vec<u8>)>);

impl ChartFiles {
    /// Refuses a chart with subcharts, since Helm does not store those.
    pub fn of(raw: &RawRecord, record: &ReleaseRecord) -> Result<Self> {
        let chart = raw.get("chart");
        let subchart_folder = format!("{}/charts/", record.chart.metadata.name);
        if !list(&chart["metadata"]["dependencies"]).is_empty()
            || record.manifest.contains(&format!("# Source: {subchart_folder}"))
            || record.hooks().iter().any(|hook| hook.path.starts_with(&subchart_folder))
        {
            return Err(Error::invalid(format!(
                "the chart {} has subcharts, which Helm does not store in a release; enter a chart reference or path",
                record.chart_title()
            )));
        }
        let decode = |data: &Json| BASE64_STANDARD.decode(text(data)).unwrap_or_default();
        // JSON is YAML.
        let mut files = vec![
            ("Chart.yaml".to_owned(), chart["metadata"].to_string().into_bytes()),
            ("values.yaml".to_owned(), chart["values"].to_string().into_bytes()),
        ];
        files.extend(chart["schema"].is_string().then(|| ("values.schema.json".to_owned(), decode(&chart["schema"]))));
        for file in list(&chart["templates"]).iter().chain(list(&chart["files"])) {
            let path = text(&file["name"]);
            if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(Error::invalid("the release's chart has a file outside its own folder"));
            }
            files.push((path.to_owned(), decode(&file["data"])));
        }
        Ok(Self(files))
    }

    pub fn write_to(&self, folder: &Path) -> Result<()> {
        for (name, content) in &self.0 {
            let path = folder.join(name);
            let write = || fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, content));
            write().map_err(|error| Error::io("write", &path, &error))?;
        }
        Ok(())
    }
}
