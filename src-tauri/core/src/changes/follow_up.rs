//! The background task that finishes what commits had to leave: it checks unknown outcomes, restores managers,
//! and deletes debug pods.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use kubetend_client::{RequestOrigin, Session};
use kubetend_common::clock::now_ms;
use kubetend_connections::registry::Registry;
use tokio::time::timeout;

use super::{
    client::ChangeClient,
    contexts::ContextFinder,
    debug_pods, lost_writes,
    records::{ObjectKey, ObjectRecord, PreviewRecord, RecordStore},
    restore_managers,
};
use crate::policy::Policy;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// An object that is still to be checked, given back to its managers, or deleted.
struct FollowUp {
    key: ObjectKey,
    preview: PreviewRecord,
    object: ObjectRecord,
}

/// Runs for as long as the registry does. It starts no login, and leaves alone a context that was stopped by hand.
pub async fn run_follow_ups(registry: Arc<Registry>, records: Arc<RecordStore>, policy: Policy) {
    records.open().await;
    let mut pause = FIRST_PAUSE;
    loop {
        let follow_ups = pending_follow_ups(&records);
        if follow_ups.is_empty() {
            records.has_follow_ups.notified().await;
            pause = FIRST_PAUSE;
            continue;
        }
        let has_deadline_ahead = follow_ups.iter().any(|it| it.object.deadline.is_some_and(|at| at > now_ms()));
        let mut finder = ContextFinder::new(registry.snapshot(), &policy);
        let mut by_context: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for it in follow_ups {
            let Some(context) = finder.of_preview(&it.preview).filter(|context| !policy.is_stopped(context)) else {
                continue;
            };
            let may_write = || policy.locks.check_namespace(&context, it.object.address.namespace.as_deref()).is_ok();
            let is_due = match it.object.existing_debug_pod() {
                Some(pod) => pod.should_be_deleted() && !policy.locks.is_read_only(),
                None => may_write(),
            };
            if it.object.deadline.is_some() || is_due {
                by_context.entry(context).or_default().push(it);
            }
        }
        join_all(by_context.into_iter().map(|(context, all)| follow_up_in(&registry, &records, &policy, context, all)))
            .await;

        pause = if has_deadline_ahead { FIRST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
        timeout(pause, records.has_follow_ups.notified()).await.ok();
    }
}

fn pending_follow_ups(records: &RecordStore) -> Vec<FollowUp> {
    let by_record = records.filter_map(|record| {
        let objects = record.objects.iter().enumerate().filter(|(_, object)| object.needs_follow_up());
        let follow_ups = objects.map(|(position, object)| FollowUp {
            key: record.key(position),
            preview: record.previews[object.preview].clone(),
            object: object.clone(),
        });
        record.other_instance.is_none().then(|| follow_ups.collect::<Vec<_>>())
    });
    by_record.into_iter().flatten().collect()
}

/// Does the follow-ups of one context. After a failure, the next pass tries again.
async fn follow_up_in(
    registry: &Registry,
    records: &Arc<RecordStore>,
    policy: &Policy,
    context: String,
    all: Vec<FollowUp>,
) {
    let Ok(cluster) = registry.cluster(&context) else { return };
    let records = records.clone();
    let policy = policy.clone();
    let work = |session: Session| async move {
        let client = ChangeClient::new(&context, policy, session.clone()).await?;
        for FollowUp { key, object, preview } in all.iter().filter(|it| it.preview.cluster.is_same(&client.cluster)) {
            if object.deadline.is_some() {
                lost_writes::check(&client, &records, key).await.ok();
            } else if object.debug_pod.is_some() {
                debug_pods::delete(&session, &records, key, &preview.cluster).await.ok();
            } else if let Ok(copies) = records.copies(key).await {
                restore_managers::restore(&client, &records, key, &copies, None).await;
            }
        }
        Ok(())
    };
    cluster.request(&registry.runtime, RequestOrigin::Background, work).await.ok();
}
