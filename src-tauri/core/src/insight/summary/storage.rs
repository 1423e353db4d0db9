//! Summarizes PersistentVolumes and their claims.

use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{entries, plain, text};
use serde_json::{Value as Json, json};

use super::{
    builder::SummaryBuilder,
    format::{field_title, format_if_set},
};

const STORAGE_CLASSES: &str = "storageclasses.storage.k8s.io";
/// Any other object in a volume's spec is its source, such as `csi` or `nfs`.
const NON_SOURCE_FIELDS: [&str; 3] = ["capacity", "claimRef", "nodeAffinity"];

fn set_health_by_phase(builder: &mut SummaryBuilder<'_>, capacity: &Json) {
    let size = format_if_set(", with {}", &capacity["storage"]);
    match text(&builder.object["status"]["phase"]) {
        "Bound" => builder.set_health(Tone::Good, format!("It is bound{size}")),
        "Available" => builder.set_health(Tone::Good, format!("It is free for a claim{size}")),
        "Released" => builder.set_health(Tone::Warning, "Its claim was deleted, and it has not been reclaimed"),
        _ => builder.set_health(Tone::Warning, "It is not bound yet"),
    }
}

pub fn summarize_claim(builder: &mut SummaryBuilder<'_>) {
    let claim = builder.object;
    set_health_by_phase(builder, &claim["status"]["capacity"]);
    builder.add_fields(&[
        ("Asks for", "/spec/resources/requests/storage"),
        ("Access", "/spec/accessModes"),
        ("Mode", "/spec/volumeMode"),
    ]);
    builder.add_cluster_scoped_link("Class", STORAGE_CLASSES, &claim["spec"]["storageClassName"]);
    builder.add_cluster_scoped_link("Volume", "persistentvolumes", &claim["spec"]["volumeName"]);
    builder.add_users();
}

pub fn summarize_volume(builder: &mut SummaryBuilder<'_>) {
    let spec = &builder.object["spec"];
    set_health_by_phase(builder, &spec["capacity"]);
    let claim = &spec["claimRef"];
    if claim.is_object() {
        let reference = json!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "name": claim["name"] });
        builder.add_object_reference("Claim", &reference, text(&claim["namespace"]));
    }
    builder.add_fields(&[
        ("Size", "/spec/capacity/storage"),
        ("Access", "/spec/accessModes"),
        ("When released", "/spec/persistentVolumeReclaimPolicy"),
    ]);
    builder.add_cluster_scoped_link("Class", STORAGE_CLASSES, &spec["storageClassName"]);
    let sources = entries(spec).filter(|(field, value)| value.is_object() && !NON_SOURCE_FIELDS.contains(field));
    for (source_type, source) in sources {
        builder.start_chapter(&format!("Source: {source_type}"));
        for (key, value) in entries(source).filter(|(_, value)| !value.is_object()) {
            builder.add_text(&field_title(key), plain(value));
        }
    }
}
