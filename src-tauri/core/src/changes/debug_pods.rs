//! Deletes the debug pods of node shells.
//!
//! The journal marks such a pod before it is created, and the mark stays until the pod is known to be gone. Its
//! terminal deletes it when it ends. If that fails, or the process dies, `follow_up` does.

use std::{sync::Arc, time::Duration};

use kubetend_client::{ClusterId, RequestOrigin, Session, Verb};
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_connections::{registry::Registry, streams::DebugPod};
use serde_json::json;
use tokio::time::timeout;

use super::records::{CommitRecord, DebugPodUsage, ObjectKey, RecordStore};

/// A pod that no terminal has claimed this long after its commit is deleted.
pub const WAIT_FOR_TERMINAL: Duration = Duration::from_secs(60);
/// How long the stop of a terminal waits for the deletion.
const DELETE_TIMEOUT: Duration = Duration::from_secs(3);

pub fn claim(
    registry: &Arc<Registry>,
    records: &Arc<RecordStore>,
    context: &str,
    namespace: &str,
    pod: &str,
) -> Result<DebugPod> {
    let (opened_client, server_token) = registry.cluster_and_server_token(context)?;
    let find = |record: &CommitRecord| {
        let position = record.objects.iter().position(|object| {
            let is_named = object.address.name == pod && object.address.namespace.as_deref() == Some(namespace);
            is_named && object.existing_debug_pod().is_some() && record.previews[object.preview].context == context
        })?;
        Some((record.key(position), record.previews[record.objects[position].preview].cluster.clone()))
    };
    let not_waiting = || Error::new(ErrorCode::NotFound, format!("{pod} is not a debug pod that waits for its shell"));
    let (key, cluster) = records.filter_map(find).pop().ok_or_else(not_waiting)?;
    let node = records.update_object(&key, None, |object| {
        let pod = object.debug_pod.as_mut().filter(|pod| matches!(pod.usage, DebugPodUsage::Unclaimed { .. }))?;
        pod.usage = DebugPodUsage::InUse;
        Some(pod.node.clone())
    });
    let node = node.flatten().ok_or_else(not_waiting)?;

    let claim = Claim { records: records.clone(), key };
    let registry = Arc::downgrade(registry);
    let context = context.to_owned();
    let deletion = async move {
        // Once the context is gone, the client with which the shell was opened is the only way to the cluster.
        let registry = registry.upgrade().filter(|_| !server_token.is_cancelled());
        let client = registry.and_then(|registry| registry.cluster(&context).ok()).unwrap_or(opened_client);
        let Ok(session) = client.detached_session(Arc::new(RequestOrigin::Background)) else { return };
        timeout(DELETE_TIMEOUT, delete(&session, &claim.records, &claim.key, &cluster)).await.ok();
    };
    Ok(DebugPod::new(node, Box::pin(deletion)))
}

/// Dropping it leaves the pod, if that still exists, to the follow-ups.
struct Claim {
    records: Arc<RecordStore>,
    key: ObjectKey,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.records.update_object(&self.key, None, |object| {
            if let Some(pod) = &mut object.debug_pod {
                pod.usage = DebugPodUsage::Released;
            }
        });
        self.records.has_follow_ups.notify_one();
    }
}

/// `cluster` is the one in which the pod was created. In another, "not found" would prove nothing.
pub async fn delete(session: &Session, records: &RecordStore, key: &ObjectKey, cluster: &ClusterId) -> Result<()> {
    let Some(object) = records.object(key) else { return Ok(()) };
    if !session.cluster_id().await?.is_same(cluster) {
        return Ok(());
    }
    match session.write(Verb::Delete, &object.address.path(), &json!({})).await {
        Err(error) if error.code != ErrorCode::NotFound => {
            let warning = format!("{} is not deleted yet, so Kubetend will try again: {error}", object.title());
            records.update_object(key, None, |object| object.warning = Some(warning));
            Err(error)
        }
        _ => {
            records.update_object(key, None, |object| {
                object.debug_pod = None;
                object.warning = None;
            });
            records.event_log.record(None, format!("deleted the debug pod {}", object.address.name));
            Ok(())
        }
    }
}
