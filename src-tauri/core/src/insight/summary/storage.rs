//! Volumes and their claims.

use serde_json::json;

use super::page::{Page, with};
use crate::{
    object::{entries, plain, text},
    watch::Tone,
};

const CLASSES: &str = "storageclasses.storage.k8s.io";

fn phase(page: &mut Page<'_>, size: String) {
    match text(&page.object["status"]["phase"]) {
        "Bound" => page.health(Tone::Good, format!("It is bound{size}")),
        "Available" => page.health(Tone::Good, format!("It is free for a claim{size}")),
        "Released" => page.health(Tone::Warning, "Its claim was deleted, and it has not been reclaimed"),
        _ => page.health(Tone::Warning, "It is not bound yet"),
    }
}

pub fn claim(page: &mut Page<'_>) {
    let spec = &page.object["spec"];
    phase(page, with(", with {}", &page.object["status"]["capacity"]["storage"]));
    page.fields(&[
        ("Asks for", "/spec/resources/requests/storage"),
        ("Access", "/spec/accessModes"),
        ("Mode", "/spec/volumeMode"),
    ]);
    page.global("Class", CLASSES, &spec["storageClassName"]);
    page.global("Volume", "persistentvolumes", &spec["volumeName"]);
    page.users(page.refers_to_it());
}

pub fn volume(page: &mut Page<'_>) {
    let (spec, claim) = (&page.object["spec"], &page.object["spec"]["claimRef"]);
    phase(page, with(", with {}", &spec["capacity"]["storage"]));
    if claim.is_object() {
        page.about(
            "Claim",
            &json!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "name": claim["name"] }),
            text(&claim["namespace"]),
        );
    }
    page.fields(&[
        ("Size", "/spec/capacity/storage"),
        ("Access", "/spec/accessModes"),
        ("When released", "/spec/persistentVolumeReclaimPolicy"),
    ]);
    page.global("Class", CLASSES, &spec["storageClassName"]);
    for (kind, source) in
        entries(spec).filter(|(key, it)| it.is_object() && !["capacity", "claimRef", "nodeAffinity"].contains(key))
    {
        page.chapter(&format!("Source: {kind}"));
        for (key, value) in entries(source).filter(|(_, it)| !it.is_object()) {
            page.fact(&super::heading(key), plain(value));
        }
    }
}
