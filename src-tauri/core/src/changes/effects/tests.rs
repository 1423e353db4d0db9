use super::*;
use crate::changes::{
    Cascade,
    address::{CLAIMS, CRDS, Subresource, VOLUMES, tests::address},
    pair::{Removal, tests::pair},
};

/// What the user is told: `name` if one must be typed, `final` if there is no undo, and the messages.
fn told(pair: &Pair, related: &Related) -> String {
    let losses = losses(pair, related);
    let name = if losses.iter().any(|loss| loss.needs_name) { "name " } else { "" };
    let undo = if is_undoable(pair, &losses) { "" } else { "final " };
    format!("{name}{undo}| {}", losses.iter().map(|loss| loss.message.as_str()).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn check(pair: &Pair, flags: &str, words: &str) {
    let told = told(pair, &Related::default());
    let (told_flags, messages) = told.split_once('|').unwrap();
    assert_eq!(told_flags.trim(), flags, "{told}");
    assert!(if words.is_empty() { messages.trim().is_empty() } else { messages.contains(words) }, "{told}");
}

fn stateful_set(policy: &str, more: &str) -> String {
    format!("{{spec: {{persistentVolumeClaimRetentionPolicy: {{{policy}}}, {more}}}, status: {{replicas: 3}}}}")
}

#[test]
fn a_stateful_set_loses_the_claims_of_the_ordinals_that_it_drops() {
    let deleting = |more| stateful_set("whenScaled: Delete", more);
    let retaining = |more| stateful_set("whenScaled: Retain", more);
    for (before, after, flags, words) in [
        (deleting("replicas: 3"), deleting("replicas: 1"), "name", "claims of web-1 to web-2 are deleted"),
        (deleting("replicas: 3"), deleting("replicas: 3, ordinals: {start: 1}"), "name", "claims of web-0 are"),
        (retaining("replicas: 3"), deleting("replicas: 2"), "name", "claims of web-2 are"),
        (retaining("replicas: 2"), deleting("replicas: 2"), "name", "claims of web-2 are"),
        (retaining("replicas: 3"), deleting("replicas: 3"), "", ""),
        (deleting("replicas: 3"), retaining("replicas: 1"), "", ""),
        (deleting("replicas: 3"), deleting("replicas: 5"), "", ""),
    ] {
        check(&pair("statefulsets.apps", &before, &after), flags, words);
    }
}

#[test]
fn a_scale_is_judged_as_its_object_or_else_as_unknown() {
    let mut scale = pair("statefulsets.apps", "spec: {replicas: 3}", "spec: {replicas: 2}");
    scale.address.subresource = Some(Subresource::Scale);
    check(&scale, "name", "It is not known whether volume claims are deleted");
    for (policy, flags, words) in [("whenScaled: Delete", "name", "claims of web-2"), ("whenScaled: Retain", "", "")] {
        scale.scaled_object = pair("statefulsets.apps", &stateful_set(policy, "replicas: 3"), "").before;
        check(&scale, flags, words);
    }
}

const BALANCED: &str = "{spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.7}]}}}";
const EPHEMERAL: &str = "template: {spec: {containers: [], volumes: [{name: scratch, ephemeral: {}}]}}";

#[test]
fn a_deletion_says_what_is_lost() {
    for (resource, object, flags, words) in [
        ("configmaps", "data: {}", "", ""),
        ("configmaps", "metadata: {finalizers: [example.invalid/dns]}", "", "clean-up that example.invalid/dns runs"),
        ("namespaces", "spec: {}", "name final", "Everything in"),
        (CLAIMS, "spec: {}", "name final", "data is deleted"),
        (VOLUMES, "spec: {persistentVolumeReclaimPolicy: Retain}", "name final", "is retained"),
        ("services", "spec: {type: LoadBalancer}", "", ""),
        ("services", BALANCED, "name", "192.0.2.7 for good"),
        ("statefulsets.apps", &stateful_set("whenDeleted: Delete", "replicas: 1"), "name", "claims of"),
        ("deployments.apps", &format!("spec: {{{EPHEMERAL}}}"), "name", "ephemeral volume scratch"),
        ("pods", "metadata: {ownerReferences: [{controller: true}]}", "final", "does not come back"),
        ("volumesnapshots.snapshot.storage.k8s.io", "spec: {}", "name final", "the snapshot's data"),
        ("volumesnapshotcontents.snapshot.storage.k8s.io", "spec: {deletionPolicy: Retain}", "", "not its status"),
        ("clusters.postgresql.cnpg.io", "spec: {}", "name final", "its volumes"),
        ("kafkas.kafka.strimzi.io", "spec: {kafka: {storage: {volumes: [{deleteClaim: true}]}}}", "name final", "data"),
        ("kustomizations.kustomize.toolkit.fluxcd.io", "spec: {prune: true}", "name final", "all that it has applied"),
        ("kustomizations.kustomize.toolkit.fluxcd.io", "spec: {prune: false}", "", "not its status"),
        ("buckets.s3.aws.upbound.io", "spec: {forProvider: {}}", "name final", "the cloud resource"),
        ("buckets.s3.aws.upbound.io", "spec: {forProvider: {}, deletionPolicy: Orphan}", "", "not its status"),
    ] {
        check(&pair(resource, object, ""), flags, words);
    }
}

#[test]
fn dependents_count_unless_they_are_orphaned() {
    let mut deletion = pair("databases.example.invalid", "spec: {}", "");
    let related = Related { dependents: vec![(address(CLAIMS), serde_json::json!({}))], ..Related::default() };
    assert!(told(&deletion, &related).starts_with("name | The claim shop/web goes"));
    let unseen = Related { has_seen_all_claims: false, ..Related::default() };
    assert!(told(&deletion, &unseen).starts_with("name | It is not known whether volume claims go"));
    deletion.removal = Removal::Delete { cascade: Cascade::Orphan, grace_period: None };
    assert!(told(&deletion, &related).starts_with("| An undo makes "));
}

#[test]
fn an_update_says_what_is_lost() {
    let terminating = |finalizers| format!("metadata: {{deletionTimestamp: now, finalizers: [{finalizers}]}}");
    let volume = |phase, policy| {
        format!(
            "{{spec: {{claimRef: {{uid: u}}, persistentVolumeReclaimPolicy: {policy}}}, status: {{phase: {phase}}}}}"
        )
    };
    let claim = |size| format!("spec: {{resources: {{requests: {{storage: {size}}}}}}}");
    let crd = |fields| {
        let schema = format!("{{openAPIV3Schema: {{properties: {{spec: {{properties: {{{fields}}}}}}}}}}}");
        format!("spec: {{versions: [{{name: v1, storage: true, schema: {schema}}}]}}")
    };
    let scratch = |replicas| format!("spec: {{replicas: {replicas}, {EPHEMERAL}}}");
    let restarted =
        |at| format!("spec: {{template: {{metadata: {{annotations: {{kubectl.kubernetes.io/restartedAt: {at}}}}}}}}}");
    for (resource, before, after, flags, words) in [
        (
            "configmaps",
            &*terminating("a"),
            &*terminating(""),
            "name final",
            "deleted for good. The clean-up of a never",
        ),
        ("configmaps", &terminating("a, b"), &terminating("b"), "name final", "The clean-up of a never"),
        ("configmaps", "metadata: {finalizers: [a]}", "metadata: {}", "", ""),
        ("configmaps", "data: {}", "immutable: true", "final", "becomes immutable"),
        (
            VOLUMES,
            &volume("Released", "Retain"),
            &volume("Released", "Delete"),
            "name final",
            "deletes its data at once",
        ),
        (VOLUMES, &volume("Bound", "Retain"), &volume("Bound", "Delete"), "", ""),
        (CLAIMS, &claim("900Mi"), &claim("1Gi"), "final", "cannot shrink"),
        ("services", BALANCED, "spec: {type: ClusterIP}", "name", "192.0.2.7"),
        (CRDS, &crd("a: {}, b: {}"), &crd("a: {}"), "name", "no longer has spec.b."),
        (CRDS, &crd("a: {}"), &crd("a: {}, b: {}"), "", ""),
        ("nodes", "spec: {}", "spec: {taints: [{key: k, effect: NoExecute}]}", "name", "do not tolerate k"),
        ("nodes", "spec: {}", "spec: {taints: [{key: k, effect: NoSchedule}]}", "", ""),
        ("deployments.apps", &scratch(2), &scratch(1), "name", "ephemeral volume"),
        ("deployments.apps", &scratch(1), &scratch(2), "", ""),
        ("deployments.apps", &restarted("a"), &restarted("b"), "final", "Its pods are replaced"),
        ("clusters.postgresql.cnpg.io", "spec: {instances: 3}", "spec: {instances: 2}", "name", "with their volumes"),
    ] {
        check(&pair(resource, before, after), flags, words);
    }
}

#[test]
fn whatever_deletes_pods_with_an_ephemeral_volume_asks_for_the_name() {
    let with = |field: &str| format!("{{spec: {{{field}, {EPHEMERAL}}}, status: {{active: 2}}}}");
    for (resource, before, after, asks) in [
        ("jobs.batch", "suspend: false", "suspend: true", true),
        ("jobs.batch", "parallelism: 2", "parallelism: 1", true),
        ("jobs.batch", "parallelism: 5", "parallelism: 2", false),
        ("replicationcontrollers", "replicas: 2", "replicas: 1", true),
        ("replicationcontrollers", "replicas: 2", "replicas: 3", false),
    ] {
        let (flags, words) = if asks { ("name", "the ephemeral volume scratch") } else { ("", "") };
        check(&pair(resource, &with(before), &with(after)), flags, words);
    }
}
