//! Custom kinds that stand for data, an address or a machine. The rules follow each operator's documentation.

use serde_json::Value as Json;

use crate::{
    effects::{ChangeSubject, Loss, ObjectUpdate},
    resources::{GATEWAYS, group_of},
    untyped::{list, number, text},
};

struct Rule {
    resources: &'static [&'static str],
    /// What the operator deletes with the object.
    deletes: &'static str,
    /// Whether it does so for this object.
    applies: fn(&Json) -> bool,
}

const ALWAYS: fn(&Json) -> bool = |_| true;

const RULES: &[Rule] = &[
    Rule {
        resources: &["volumesnapshots.snapshot.storage.k8s.io", "volumegroupsnapshots.groupsnapshot.storage.k8s.io"],
        deletes: "the snapshot's data, unless its content is set to be retained",
        applies: ALWAYS,
    },
    Rule {
        resources: &[
            "volumesnapshotcontents.snapshot.storage.k8s.io",
            "volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io",
        ],
        deletes: "the snapshot's data",
        applies: |content| content["spec"]["deletionPolicy"] != "Retain",
    },
    Rule {
        resources: &[
            "volumes.longhorn.io",
            "replicas.longhorn.io",
            "snapshots.longhorn.io",
            "backups.longhorn.io",
            "backupvolumes.longhorn.io",
            "backingimages.longhorn.io",
            "cephclusters.ceph.rook.io",
            "cephblockpools.ceph.rook.io",
            "cephfilesystems.ceph.rook.io",
            "cephobjectstores.ceph.rook.io",
            "objectbucketclaims.objectbucket.io",
            "bucketclaims.objectstorage.k8s.io",
            "lvmvolumes.local.openebs.io",
            "lvmsnapshots.local.openebs.io",
            "zfsvolumes.zfs.openebs.io",
            "zfssnapshots.zfs.openebs.io",
            "diskpools.openebs.io",
            "logicalvolumes.topolvm.io",
            "tridentvolumes.trident.netapp.io",
            "storageclusters.core.libopenstorage.org",
            "datavolumes.cdi.kubevirt.io",
            "virtualmachinesnapshots.snapshot.kubevirt.io",
        ],
        deletes: "the data in it",
        applies: ALWAYS,
    },
    Rule {
        resources: &[
            "clusters.postgresql.cnpg.io",
            "postgresqls.acid.zalan.do",
            "postgresclusters.postgres-operator.crunchydata.com",
            "rabbitmqclusters.rabbitmq.com",
            "clickhouseinstallations.clickhouse.altinity.com",
            "cassandradatacenters.cassandra.datastax.com",
        ],
        deletes: "its volumes and their data",
        applies: ALWAYS,
    },
    Rule {
        resources: &["elasticsearches.elasticsearch.k8s.elastic.co"],
        deletes: "its volumes and their data",
        applies: |cluster| cluster["spec"]["volumeClaimDeletePolicy"] != "DeleteOnScaledownOnly",
    },
    Rule {
        resources: &["kafkas.kafka.strimzi.io", "kafkanodepools.kafka.strimzi.io"],
        deletes: "its volumes and their data",
        applies: deletes_kafka_claims,
    },
    Rule { resources: &["kafkatopics.kafka.strimzi.io"], deletes: "the topic and its messages", applies: ALWAYS },
    Rule {
        resources: &["virtualmachines.kubevirt.io"],
        deletes: "its disks",
        applies: |machine| !list(&machine["spec"]["dataVolumeTemplates"]).is_empty(),
    },
    Rule {
        resources: &[
            "clusters.cluster.x-k8s.io",
            "machinedeployments.cluster.x-k8s.io",
            "machinesets.cluster.x-k8s.io",
            "machines.cluster.x-k8s.io",
            "nodepools.karpenter.sh",
            "nodeclaims.karpenter.sh",
        ],
        deletes: "the machines and their disks",
        applies: ALWAYS,
    },
    Rule {
        resources: &["kustomizations.kustomize.toolkit.fluxcd.io"],
        deletes: "all that it has applied, volume claims included",
        applies: |kustomization| match text(&kustomization["spec"]["deletionPolicy"]) {
            "" | "MirrorPrune" => kustomization["spec"]["prune"] == true,
            policy => policy != "Orphan",
        },
    },
    Rule {
        resources: &["helmreleases.helm.toolkit.fluxcd.io"],
        deletes: "all that its chart has installed, volume claims included",
        applies: ALWAYS,
    },
    Rule {
        resources: &["applications.argoproj.io"],
        deletes: "all that it has synced, volume claims included",
        applies: |application| {
            let finalizers = list(&application["metadata"]["finalizers"]);
            finalizers.iter().any(|name| text(name).starts_with("resources-finalizer.argocd.argoproj.io"))
        },
    },
    Rule {
        resources: &[GATEWAYS],
        deletes: "its load balancer and its address",
        applies: |gateway| !list(&gateway["status"]["addresses"]).is_empty(),
    },
];

/// The API groups of operators that mirror a cloud's resources.
const CLOUD_GROUPS: [&str; 3] = [".services.k8s.aws", ".cnrm.cloud.google.com", ".azure.com"];

/// The resources that have a rule.
pub fn resources() -> impl Iterator<Item = &'static str> {
    RULES.iter().flat_map(|rule| rule.resources).copied()
}

pub fn data_loss(subject: &ChangeSubject, object: &Json) -> Option<Loss> {
    let deletes = match RULES.iter().find(|rule| rule.resources.contains(&subject.resource.as_str())) {
        Some(rule) => (rule.applies)(object).then_some(rule.deletes)?,
        None => deletes_cloud_resource(subject, object).then_some("the cloud resource that it stands for")?,
    };
    let message = format!("Deleting {} deletes {deletes}, permanently.", subject.title);
    Some(Loss::new(message).needing_name().preventing_undo())
}

fn deletes_cloud_resource(subject: &ChangeSubject, object: &Json) -> bool {
    let spec = &object["spec"];
    let is_from_crossplane = spec["forProvider"].is_object() || spec["compositionRef"].is_object();
    let is_from_a_cloud = CLOUD_GROUPS.iter().any(|group| group_of(&subject.resource).ends_with(group));
    (is_from_crossplane && spec["deletionPolicy"] != "Orphan") || is_from_a_cloud
}

fn deletes_kafka_claims(object: &Json) -> bool {
    let storages = [&object["spec"]["storage"], &object["spec"]["kafka"]["storage"]];
    let mut volumes = storages.into_iter().flat_map(|storage| list(&storage["volumes"]).iter().chain([storage]));
    volumes.any(|volume| volume["deleteClaim"] == true)
}

/// Returns the loss from scaling down a kind whose operator deletes the volumes of the members that it removes.
pub fn scale_down_loss(update: &ObjectUpdate<'_>) -> Option<Loss> {
    let ObjectUpdate { subject, before, after } = *update;
    let spec = &after["spec"];
    let is_lower = |field: &str| spec[field].is_u64() && number(&spec[field]) < number(&before["spec"][field]);
    let loses_members = match subject.resource.as_str() {
        // A scale reports the instances as replicas.
        "clusters.postgresql.cnpg.io" => is_lower("instances") || is_lower("replicas"),
        "kafkanodepools.kafka.strimzi.io" => is_lower("replicas") && deletes_kafka_claims(after),
        "volumes.longhorn.io" => is_lower("numberOfReplicas"),
        "elasticsearches.elasticsearch.k8s.elastic.co" => list(&before["spec"]["nodeSets"]).iter().any(|old| {
            let new = list(&spec["nodeSets"]).iter().find(|new| new["name"] == old["name"]);
            new.map_or(0, |new| number(&new["count"])) < number(&old["count"])
        }),
        _ => false,
    };
    let message = format!("The members that {} loses are deleted with their volumes.", subject.title);
    loses_members.then(|| Loss::new(message).needing_name())
}
