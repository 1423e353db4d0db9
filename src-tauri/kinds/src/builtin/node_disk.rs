//! What fills a node's disk, from the kubelet's `/stats/summary`.

use std::cmp::Reverse;

use serde::Deserialize;

use crate::{
    compute::format_bytes,
    health::Tone,
    resources::PODS,
    summary::{Fact, SummaryBuilder, Target},
};

const MAX_PODS: usize = 10;
/// By default, the kubelet starts to delete images when a file system is this full.
const IMAGE_CLEANUP_RATIO: f64 = 0.85;

#[derive(Default, Deserialize)]
pub struct KubeletStats {
    node: NodeStats,
    pods: Vec<PodStats>,
}

#[derive(Default, Deserialize)]
struct NodeStats {
    fs: FsStats,
    runtime: RuntimeStats,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RuntimeStats {
    image_fs: FsStats,
}

/// The capacity and the available amounts are those of the whole file system. `used_bytes` is the owner's share.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FsStats {
    used_bytes: u64,
    available_bytes: u64,
    capacity_bytes: u64,
    inodes: u64,
    inodes_free: u64,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PodStats {
    pod_ref: PodRef,
    containers: Vec<ContainerStats>,
    /// The logs, the containers' writable layers and the `emptyDir` volumes.
    #[serde(rename = "ephemeral-storage")]
    ephemeral_storage: FsStats,
}

#[derive(Default, Deserialize)]
struct PodRef {
    namespace: String,
    name: String,
}

#[derive(Default, Deserialize)]
struct ContainerStats {
    logs: FsStats,
}

pub fn summarize(summary: &mut SummaryBuilder<'_>) {
    let Some(stats) = summary.kubelet_stats() else { return };
    summary.start_chapter("Disk");
    let KubeletStats { node, pods } = match &*stats {
        Ok(stats) => stats,
        Err(why) => return summary.add_text("Usage", &format!("Unknown: {why}")),
    };
    let images = &node.runtime.image_fs;
    let has_own_image_fs = images.capacity_bytes != node.fs.capacity_bytes;
    node.fs.add_usage(summary, "Node file system");
    if has_own_image_fs {
        images.add_usage(summary, "Image file system");
    }
    if node.fs.inodes > 0 {
        let used = node.fs.inodes.saturating_sub(node.fs.inodes_free);
        let fact = Fact::new("Inodes", format!("{used} of {}", node.fs.inodes));
        summary.add_fact(fact.with_ratio(used as f64, node.fs.inodes as f64));
    }

    let pod_bytes = sum(pods.iter().map(|pod| pod.ephemeral_storage.used_bytes));
    summary.add_text("Images", &format_bytes(images.used_bytes));
    summary.add_text("Pods", &format!("{} in logs, writable layers and emptyDir volumes", format_bytes(pod_bytes)));
    // With two file systems, the kubelet does not say on which of them the pods' bytes are.
    if !has_own_image_fs {
        let other_bytes = node.fs.used_bytes.saturating_sub(sum([images.used_bytes, pod_bytes]));
        summary.add_text("Other", &format!("{} in the system and hostPath volumes", format_bytes(other_bytes)));
    }
    add_largest_pods(summary, pods);
}

fn add_largest_pods(summary: &mut SummaryBuilder<'_>, pods: &[PodStats]) {
    let mut largest: Vec<_> = pods.iter().filter(|pod| pod.ephemeral_storage.used_bytes > 0).collect();
    largest.sort_by_key(|pod| Reverse(pod.ephemeral_storage.used_bytes));
    let row = |pod: &PodStats| {
        let PodRef { namespace, name } = &pod.pod_ref;
        let logs = format_bytes(sum(pod.containers.iter().map(|container| container.logs.used_bytes)));
        let amounts = format!("{} (logs {logs})", format_bytes(pod.ephemeral_storage.used_bytes));
        Fact::new(&format!("{namespace}/{name}"), amounts).with_link(Target::new(
            &summary.target.context,
            PODS,
            namespace,
            name,
        ))
    };
    let rows = largest.into_iter().take(MAX_PODS).map(row).collect();
    summary.add_list("Largest pods on disk", rows, None);
}

impl FsStats {
    /// Counts what is not available, reserved blocks too, since the kubelet evicts by that.
    fn add_usage(&self, summary: &mut SummaryBuilder<'_>, name: &str) {
        if self.capacity_bytes == 0 {
            return;
        }
        let text = format!("{} free of {}", format_bytes(self.available_bytes), format_bytes(self.capacity_bytes));
        let unavailable = self.capacity_bytes.saturating_sub(self.available_bytes);
        let fact = Fact::new(name, text).with_ratio(unavailable as f64, self.capacity_bytes as f64);
        let is_nearly_full = fact.ratio >= Some(IMAGE_CLEANUP_RATIO);
        summary.add_fact(if is_nearly_full { fact.with_tone(Tone::Warning) } else { fact });
    }
}

fn sum(amounts: impl IntoIterator<Item = u64>) -> u64 {
    amounts.into_iter().fold(0, u64::saturating_add)
}
