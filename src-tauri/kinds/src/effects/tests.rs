use super::*;
use crate::{fixtures::yaml, resources::*};

/// A change to `shop/web`, as YAML. An empty text stands for no object.
struct Case {
    subject: ChangeSubject,
    before: Json,
    after: Json,
    deletes_dependents: bool,
}

fn subject(resource: &str) -> ChangeSubject {
    let title = "Object shop/web".into();
    ChangeSubject {
        resource: resource.into(),
        namespace: "shop".into(),
        name: "web".into(),
        title,
        ..ChangeSubject::default()
    }
}

fn case(resource: &str, before: &str, after: &str) -> Case {
    Case { subject: subject(resource), before: yaml(before), after: yaml(after), deletes_dependents: true }
}

impl Case {
    fn change(&self) -> ObjectChange<'_> {
        match (&self.before, &self.after) {
            (Json::Null, after) => ObjectChange::Create(after),
            (object, Json::Null) => {
                ObjectChange::Delete { object, deletes_dependents: self.deletes_dependents, grace_period: None }
            }
            (before, after) => ObjectChange::Update { before, after },
        }
    }
}

/// What the user is told: `name` if one must be typed, `final` if there is no undo, and the messages.
fn told(case: &Case, related: &RelatedObjects) -> String {
    let losses = losses(&case.subject, case.change(), related);
    let name = if losses.iter().any(|loss| loss.needs_name) { "name " } else { "" };
    let undo = if losses.iter().any(|loss| loss.prevents_undo) { "final " } else { "" };
    format!("{name}{undo}| {}", losses.iter().map(|loss| loss.message.as_str()).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn check(case: &Case, flags: &str, words: &str) {
    let told = told(case, &RelatedObjects::default());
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
        check(&case("statefulsets.apps", &before, &after), flags, words);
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
        (CLAIMS, "spec: {}", "name final", "so is its data"),
        (VOLUMES, "spec: {persistentVolumeReclaimPolicy: Retain}", "name final", "is retained"),
        ("services", "spec: {type: LoadBalancer}", "", ""),
        ("services", BALANCED, "name", "192.0.2.7 permanently"),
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
        check(&case(resource, object, ""), flags, words);
    }
}

#[test]
fn dependents_count_unless_they_are_orphaned() {
    let mut deletion = case("databases.example.invalid", "spec: {}", "");
    let related =
        RelatedObjects { dependents: vec![(subject(CLAIMS), serde_json::json!({}))], ..RelatedObjects::default() };
    assert!(told(&deletion, &related).starts_with("name | The claim shop/web is deleted"));
    let unseen = RelatedObjects { has_seen_all_claims: false, ..RelatedObjects::default() };
    assert!(told(&deletion, &unseen).starts_with("name | It is not known whether volume claims go"));
    deletion.deletes_dependents = false;
    assert!(told(&deletion, &related).starts_with("| An undo recreates "));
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
            "deleted permanently. The clean-up of a never",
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
        check(&case(resource, before, after), flags, words);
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
        check(&case(resource, &with(before), &with(after)), flags, words);
    }
}

#[test]
fn a_creation_says_what_an_undo_leaves() {
    let run_by_hand = "metadata: {annotations: {cronjob.kubernetes.io/instantiate: manual}}";
    for (resource, object, flags, words) in [
        (CONFIG_MAPS, "data: {}", "", ""),
        (NAMESPACES, "spec: {}", "final", "An undo does not delete"),
        (CLAIMS, "spec: {}", "final", "An undo does not delete"),
        (JOBS, "spec: {}", "", "What the Job does"),
        (JOBS, "spec: {suspend: true}", "", ""),
        (JOBS, run_by_hand, "final", "What the Job does"),
    ] {
        check(&case(resource, "", object), flags, words);
    }
}

#[test]
fn a_change_warns_of_whatever_will_put_it_back() {
    let autoscalers = [yaml("{metadata: {name: hpa}, spec: {scaleTargetRef: {name: web}, maxReplicas: 9}}")];
    let helm = "annotations: {meta.helm.sh/release-name: store}";
    let helm_4 = format!("{helm}, managedFields: [{{manager: helm, operation: Apply}}]");
    let kubectl = "annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}";
    let size = |gibibytes: u8| format!("resources: {{requests: {{storage: {gibibytes}Gi}}}}");
    let chart_label = "labels: {app.kubernetes.io/instance: store}";
    let argo = format!("{chart_label}, managedFields: [{{manager: argocd-controller}}]");
    let owned = format!("{helm}, ownerReferences: [{{kind: Deployment, name: web, controller: true}}]");
    let image = |name| format!("template: {{spec: {{containers: [{{image: '{name}'}}]}}}}");
    for (resource, metadata, before, after, expected) in [
        (DEPLOYMENTS, helm, "a: 1", "a: 2", &["The Helm release store manages"][..]),
        (
            DEPLOYMENTS,
            helm,
            "a: 1",
            "a: 1, b: 1",
            &["The Helm release", "may keep the fields that you add", "into a new revision"],
        ),
        (DEPLOYMENTS, &helm_4, "a: 1", "a: 1, b: 1", &["The Helm release", "may keep the fields that you add"]),
        (DEPLOYMENTS, kubectl, "a: 1", "a: 1, b: 1", &["into the last-applied annotation"]),
        (DEPLOYMENTS, kubectl, "a: 1", "a: 2, paused: true", &[]),
        (CLAIMS, helm, &size(1), &size(2), &["The Helm release", "Make the same change in its source"]),
        (DEPLOYMENTS, chart_label, "a: 1", "a: 2", &[]),
        (DEPLOYMENTS, &argo, "a: 1", "a: 2", &["The Argo CD application store manages"]),
        (REPLICA_SETS, &owned, "a: 1", "a: 2", &["The Deployment web manages"]),
        (DEPLOYMENTS, "", "replicas: 1", "replicas: 2", &["again, to between 1 and 9"]),
        (DEPLOYMENTS, "", "replicas: 1", "replicas: 0", &["hpa does nothing"]),
        (DEPLOYMENTS, "", &image("web:1"), &image("web :2"), &["is not a valid image name"]),
        (DEPLOYMENTS, "", &image("web:1"), &format!("paused: true, {}", image("web:2")), &["is paused"]),
    ] {
        let object = |spec| format!("{{metadata: {{{metadata}}}, spec: {{{spec}}}}}");
        let case = case(resource, &object(before), &object(after));
        let found = warnings(&case.subject, case.change(), Ok(&autoscalers));
        assert_eq!(found.len(), expected.len(), "{found:?}");
        assert!(found.iter().zip(expected).all(|(warning, words)| warning.contains(words)), "{found:?}");
    }
}
