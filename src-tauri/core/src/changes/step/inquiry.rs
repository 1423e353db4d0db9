//! What became of a request whose answer was lost. It is never sent again: the object is read.

use std::{collections::BTreeMap, time::Duration};

use serde_json::Value as Json;
use tokio::time::{Instant, sleep, timeout_at};

use super::{Deed, Done, Step};
use crate::{
    changes::{merge::merge, wire::Wire},
    model::{Error, ErrorCode, Result},
    object::{essence, meta, set},
};

/// How long a lost answer is looked into.
const INQUIRY: Duration = Duration::from_secs(45);
/// A request may still be on its way through the server, so one look does not show that it was not made.
const LOOKS: usize = 3;

enum Fate {
    Made(Option<Json>),
    NotMade,
    Unclear,
}

impl Step {
    /// Reads the object until that shows whether a request whose answer was lost has had its effect.
    pub(super) async fn find_out(&self, wire: &Wire, before: Option<Json>, cause: Error) -> Result<Done> {
        let (deadline, mut looks) = (Instant::now() + INQUIRY, 0);
        while let Ok(found) = timeout_at(deadline, wire.find(&self.address)).await
            && Instant::now() < deadline
        {
            match found.map(|now| self.judge(before.as_ref(), now)) {
                Ok(Fate::Made(after)) => return Ok(Done { before, after, warnings: Vec::new() }),
                Ok(Fate::NotMade) if looks + 1 == LOOKS => {
                    return Err(Error { message: format!("{}. The change was not made", cause.message), ..cause });
                }
                Ok(Fate::NotMade) => looks += 1,
                Ok(Fate::Unclear) => break,
                Err(_) => {}
            }
            sleep(Duration::from_secs(1)).await;
        }
        let message = format!("{}. It is not known whether {} was changed", cause.message, self.address.title());
        Err(Error::new(ErrorCode::OutcomeUnknown, message))
    }

    fn judge(&self, before: Option<&Json>, now: Option<Json>) -> Fate {
        let is_the_same = |now: &Json| before.is_some_and(|before| meta(before, "uid") == meta(now, "uid"));
        let (from, to) = match (&self.deed, &now) {
            (Deed::Delete { .. }, Some(now)) if is_the_same(now) && meta(now, "deletionTimestamp").is_empty() => {
                return Fate::NotMade;
            }
            (Deed::Delete { .. }, _) => return Fate::Made(None),
            (_, None) if before.is_none() => return Fate::NotMade,
            (_, Some(_)) if before.is_none() => return Fate::Made(now),
            (Deed::Patch { from, to }, Some(now)) if is_the_same(now) => {
                (essence(from), self.foreseen.as_ref().unwrap_or(to))
            }
            (Deed::Apply { seen: Some(seen), manifest, .. }, Some(now)) if is_the_same(now) => {
                (essence(seen), self.foreseen.as_ref().unwrap_or(manifest))
            }
            _ => return Fate::Unclear,
        };
        let onto = |object: &Json| merge(&from, &essence(to), &essence(object), &BTreeMap::new()).ok();
        match now.as_ref().and_then(|now| Some(onto(now)? == essence(now))) {
            // Not the object as it is now, since an undo must not take back what others have done since.
            Some(true) => Fate::Made(before.and_then(onto).map(|mut after| {
                set(&mut after, &["metadata", "uid"], self.uid.clone().map(Json::from));
                after
            })),
            Some(false) => Fate::NotMade,
            None => Fate::Unclear,
        }
    }
}
