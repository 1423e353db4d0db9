//! The previews that wait for their commit, by token.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use indexmap::IndexMap;
use kubetend_client::ClusterId;
use kubetend_common::{
    Error, ErrorCode, Result,
    clock::{from_now, now_ms},
};
use parking_lot::Mutex;
use tokio::{runtime::Handle, time::timeout};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{CommitRequest, command_line::Tool, drain::Drain, helm::HelmOperation, plan::PreviewedStep};
use crate::policy::Policy;

const LIFETIME: Duration = Duration::from_secs(15 * 60);
const MAX_PREVIEWS: usize = 1000;
const TOO_OLD: &str = "the preview is more than 15 minutes old";
pub const CONTEXT_CHANGED: &str = "the context was stopped, changed or removed after the preview";

/// All that a commit needs of a preview.
pub struct PendingPreview {
    pub context: String,
    pub cluster: ClusterId,
    pub summary: String,
    pub tool: Tool,
    /// The command that the record keeps.
    pub command: Option<String>,
    /// The arguments of `command`, without those that choose the context.
    pub arguments: Vec<String>,
    pub name_to_type: Option<String>,
    pub steps: Vec<PreviewedStep>,
    pub drain: Option<Drain>,
    pub helm: Option<HelmOperation>,
    /// Cancelled when the context is stopped, changed or removed.
    pub voided: CancellationToken,
}

enum PreviewSlot {
    Waiting {
        preview: Box<PendingPreview>,
        until: i64,
        _expiry: AbortOnDropHandle<()>,
    },
    /// A void preview leaves its reason, for the error of a later commit.
    Void(&'static str),
}

#[derive(Default)]
pub struct Previews(Mutex<IndexMap<String, PreviewSlot>>);

pub fn void(why: &str) -> Error {
    Error::new(ErrorCode::PreviewVoid, format!("{why}, so nothing was sent; preview the change again"))
}

impl Previews {
    pub fn insert(self: &Arc<Self>, runtime: &Handle, token: &str, preview: PendingPreview) {
        // Locked first, so that the timer finds the preview.
        let mut slots = self.0.lock();
        let previews = Arc::downgrade(self);
        let key = token.to_owned();
        let voided = preview.voided.clone();
        let expiry = runtime.spawn(async move {
            let why = timeout(LIFETIME, voided.cancelled()).await.map_or(TOO_OLD, |()| CONTEXT_CHANGED);
            if let Some(previews) = previews.upgrade() {
                previews.void(&key, why);
            }
        });
        let _expiry = AbortOnDropHandle::new(expiry);
        slots.insert(
            token.to_owned(),
            PreviewSlot::Waiting { preview: Box::new(preview), until: from_now(LIFETIME), _expiry },
        );
        if slots.len() > MAX_PREVIEWS {
            let oldest = slots.values().position(|slot| matches!(slot, PreviewSlot::Void(_))).unwrap_or(0);
            slots.shift_remove_index(oldest);
        }
    }

    pub fn void(&self, token: &str, why: &'static str) {
        if let Some(slot @ PreviewSlot::Waiting { .. }) = self.0.lock().get_mut(token) {
            *slot = PreviewSlot::Void(why);
        }
    }

    /// Takes out all the requested previews, or none. A failure, such as a lock or a missing name, leaves the tokens
    /// valid.
    pub fn take(&self, requests: &[CommitRequest], policy: &Policy) -> Result<Vec<PendingPreview>> {
        let mut slots = self.0.lock();
        for (index, request) in requests.iter().enumerate() {
            if requests[..index].iter().any(|earlier| earlier.token == request.token) {
                return Err(Error::invalid("a preview's token is given twice"));
            }
            check(slots.get(&request.token), request, policy)?;
        }
        let mut previews = Vec::new();
        for request in requests {
            let Some(slot) = slots.get_mut(&request.token) else { continue };
            let taken = std::mem::replace(slot, PreviewSlot::Void("the preview has been committed already"));
            if let PreviewSlot::Waiting { preview, .. } = taken {
                previews.push(*preview);
            }
        }
        Ok(previews)
    }
}

fn check(slot: Option<&PreviewSlot>, request: &CommitRequest, policy: &Policy) -> Result<()> {
    let preview = match slot {
        None => return Err(void("there is no such preview")),
        Some(PreviewSlot::Void(why)) => return Err(void(why)),
        Some(PreviewSlot::Waiting { preview, .. }) if preview.voided.is_cancelled() => {
            return Err(void(CONTEXT_CHANGED));
        }
        // A timer stands still while the computer sleeps.
        Some(PreviewSlot::Waiting { until, .. }) if *until < now_ms() => return Err(void(TOO_OLD)),
        Some(PreviewSlot::Waiting { preview, .. }) => preview,
    };
    let namespaces: BTreeSet<_> = preview.steps.iter().map(|it| it.step.address.namespace.as_deref()).collect();
    for namespace in namespaces {
        policy.check_write(&preview.context, namespace, &preview.cluster)?;
    }
    policy.check_typed_name(preview.name_to_type.as_deref(), request.confirm.as_deref())
}
