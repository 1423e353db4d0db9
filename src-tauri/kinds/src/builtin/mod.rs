//! The built-in kinds. Each module has the fields of a kind, or of a small family, and its rules. A YAML file beside
//! it has its test cases for health and summary.

pub mod autoscaler;
mod budget;
mod claim;
mod config_map;
mod crd;
pub mod cron_job;
pub mod event;
mod ingress;
pub mod job;
mod losses_only;
mod namespace;
pub(crate) mod network_policy;
pub mod node;
pub mod node_disk;
pub mod pod;
mod quota;
pub(crate) mod rbac;
pub mod route;
pub mod secret;
pub mod service;
mod signing_request;
mod storage_class;
mod volume;
mod webhook;
pub mod workload;

use serde_json::Value as Json;

use self::workload::{Workload, WorkloadKind};
use crate::{parse, resources::*, rules::Rules};

/// Parses an object into the struct of its kind. Returns `None` for a kind that has none.
pub(crate) fn rules(resource: &str, json: &Json) -> Option<Box<dyn Rules>> {
    if let Some(kind) = WorkloadKind::of(resource) {
        return Some(Box::new(Workload::parse(kind, json)));
    }
    Some(match resource {
        API_SERVICES => Box::new(parse::<webhook::ApiService>(json)),
        AUTOSCALERS => Box::new(parse::<autoscaler::Autoscaler>(json)),
        BUDGETS => Box::new(parse::<budget::Budget>(json)),
        CLAIMS => Box::new(parse::<claim::Claim>(json)),
        CONFIG_MAPS => Box::new(parse::<config_map::ConfigMap>(json)),
        CRDS => Box::new(parse::<crd::Crd>(json)),
        CRON_JOBS => Box::new(parse::<cron_job::CronJob>(json)),
        EVENTS | EVENTS_V1 => Box::new(parse::<event::Event>(json)),
        ENDPOINT_SLICES => Box::new(parse::<service::EndpointSlice>(json)),
        INGRESSES => Box::new(parse::<ingress::Ingress>(json)),
        JOBS => Box::new(parse::<job::Job>(json)),
        LIMIT_RANGES => Box::new(parse::<quota::LimitRange>(json)),
        MUTATING_WEBHOOKS | VALIDATING_WEBHOOKS => Box::new(parse::<webhook::WebhookConfiguration>(json)),
        NAMESPACES => Box::new(parse::<namespace::Namespace>(json)),
        NETWORK_POLICIES => Box::new(parse::<network_policy::NetworkPolicy>(json)),
        NODES => Box::new(parse::<node::Node>(json)),
        PODS => Box::new(parse::<pod::Pod>(json)),
        RESOURCE_QUOTAS => Box::new(parse::<quota::ResourceQuota>(json)),
        ROLES | CLUSTER_ROLES => Box::new(parse::<rbac::Role>(json)),
        ROLE_BINDINGS | CLUSTER_ROLE_BINDINGS => Box::new(parse::<rbac::Binding>(json)),
        SECRETS => Box::new(parse::<secret::Secret>(json)),
        SERVICE_ACCOUNTS => Box::new(parse::<rbac::ServiceAccount>(json)),
        SERVICES => Box::new(parse::<service::Service>(json)),
        STORAGE_CLASSES => Box::new(parse::<storage_class::StorageClass>(json)),
        VOLUMES => Box::new(parse::<volume::PersistentVolume>(json)),
        CERTIFICATE_SIGNING_REQUESTS => Box::new(parse::<signing_request::CertificateSigningRequest>(json)),
        RESOURCE_CLAIMS => Box::new(losses_only::ResourceClaim),
        VOLUME_ATTACHMENTS => Box::new(losses_only::VolumeAttachment),
        _ => return None,
    })
}
