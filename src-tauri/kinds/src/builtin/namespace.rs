//! Namespaces.

use serde::Deserialize;

use super::quota::{LimitRange, ResourceQuota};
use crate::{
    effects::{ChangeSubject, Loss},
    health::Verdict,
    reader::Query,
    resources::{LIMIT_RANGES, RESOURCE_QUOTAS},
    rules::Rules,
    summary::SummaryBuilder,
};

#[derive(Default, Deserialize)]
pub struct Namespace {
    status: NamespaceStatus,
}

#[derive(Default, Deserialize)]
struct NamespaceStatus {
    phase: String,
}

impl Rules for Namespace {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let verdict = if self.status.phase == "Active" { Verdict::Healthy } else { Verdict::Progressing };
        summary.set_health(verdict, &self.status.phase);
        let name = &summary.target.name;
        for quota in summary.list_related(Query::in_namespace(RESOURCE_QUOTAS, name)).of_kind::<ResourceQuota>() {
            summary.start_card(&format!("ResourceQuota {}", quota.metadata.name));
            quota.usage_facts().into_iter().for_each(|fact| summary.add_fact(fact));
        }
        for range in summary.list_related(Query::in_namespace(LIMIT_RANGES, name)).of_kind::<LimitRange>() {
            range.add_cards(summary, &format!("LimitRange {}: ", range.metadata.name));
        }
    }

    fn creation_loss(&self, subject: &ChangeSubject) -> Option<Loss> {
        Some(Loss::never_deleted_by_undo(subject))
    }

    fn data_loss(&self, subject: &ChangeSubject) -> Option<Loss> {
        let message = format!("Everything in the namespace {} is deleted with it, permanently.", subject.name);
        Some(Loss::new(message).needing_name().preventing_undo())
    }
}
