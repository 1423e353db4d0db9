//! StorageClasses.

use serde::Deserialize;

use crate::{
    health::Tone,
    meta::{ObjectMeta, StringMap},
    rules::Rules,
    summary::{
        SummaryBuilder,
        text::{FieldText, join_lines, join_with_commas},
    },
};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StorageClass {
    metadata: ObjectMeta,
    provisioner: String,
    parameters: StringMap,
    reclaim_policy: String,
    volume_binding_mode: String,
    allow_volume_expansion: bool,
    mount_options: Vec<String>,
    allowed_topologies: Vec<TopologyTerm>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TopologyTerm {
    match_label_expressions: Vec<TopologyRequirement>,
}

#[derive(Default, Deserialize)]
struct TopologyRequirement {
    key: String,
    values: Vec<String>,
}

impl TopologyTerm {
    fn describe(&self) -> String {
        join_with_commas(
            self.match_label_expressions.iter().map(|it| format!("{} in [{}]", it.key, it.values.to_text())),
        )
    }
}

impl Rules for StorageClass {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        if self.metadata.annotation("storageclass.kubernetes.io/is-default-class") == Some("true") {
            summary.set_description(Tone::Plain, "The default for claims without a storageClassName".into());
        }
        summary.add_text("Provisioner", &self.provisioner);
        summary.add_text("Reclaim policy", &self.reclaim_policy);
        summary.add_text("Volume binding mode", &self.volume_binding_mode);
        summary.add_text("Allow volume expansion", &self.allow_volume_expansion.to_string());
        summary.add_text("Mount options", &self.mount_options);
        summary.add_text("Allowed topologies", &join_lines(self.allowed_topologies.iter().map(TopologyTerm::describe)));
        summary.add_text("Parameters", &self.parameters);
    }
}
