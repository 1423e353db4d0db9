//! Writes one object of a commit, and records the outcome.

use std::{sync::Arc, time::Duration};

use kubetend_common::{Error, Result};
use kubetend_kinds::untyped::list;
use serde_json::Value as Json;
use tokio::time::sleep;

use super::{
    Effect, Outcome,
    client::{ChangeClient, Request},
    effects::is_undoable,
    errors::is_answer_lost,
    infer_outcome::InferredOutcome,
    lost_writes,
    managed_fields::{self, Migration, keeps_managers},
    pair::Pair,
    plan::PreviewedStep,
    records::{ObjectKey, RecordStore, UndoCopies},
    restore_managers,
    retries::ConflictRetries,
    step::Operation,
    stored_manifests,
    verify::{StepVerifier, Verified},
};

/// The pauses before the first checks of a write that got no answer. Later checks run in the background.
const FIRST_CHECKS: [Duration; 3] = [Duration::ZERO, Duration::from_millis(500), Duration::from_secs(1)];

pub struct StepSender<'a> {
    pub client: &'a ChangeClient,
    pub records: &'a Arc<RecordStore>,
    pub key: ObjectKey,
    pub previewed: &'a PreviewedStep,
}

/// The patch that moved a client-side apply's fields to Kubetend, before an apply.
struct Migrated {
    /// The `managedFields` before the patch.
    earlier: Json,
    /// The object after it.
    object: Json,
}

impl StepSender<'_> {
    /// Returns the pair if the write was made, and `None` if another outcome has been recorded.
    /// After an error the object is certainly unchanged, and the caller must record that.
    pub async fn send(&self) -> Result<Option<Pair>> {
        let mut migrated = None;
        let result = self.send_with_retries(&mut migrated).await;
        if result.is_err()
            && let Some(Migrated { earlier, object }) = migrated
        {
            // If this fails too, the managers are those that `kubectl apply --server-side` would have left.
            let request = managed_fields::replace_request(&self.previewed.step.address, &object, earlier);
            self.client.send(&request).await.ok();
        }
        result
    }

    async fn send_with_retries(&self, migrated: &mut Option<Migrated>) -> Result<Option<Pair>> {
        let step = &self.previewed.step;
        let mut verifier = StepVerifier::new(self.client, self.previewed);
        let mut retries = ConflictRetries::default();
        let mut found = self.client.find(&step.address).await?;
        loop {
            let Verified { pair, losses } = verifier.verify(found).await?;
            let request = step.request(pair.before.as_ref())?.filter(|_| self.changes_anything(&pair));
            let Some(request) = request else {
                self.records.update_object(&self.key, None, |object| object.set_made(Effect::Unchanged));
                return Ok(Some(pair));
            };
            let earlier = migrated.as_ref().map_or_else(|| pair.managed_fields_before(), |it| it.earlier.clone());

            let error = if let Some(migration) = self.migration(&pair) {
                match self.client.send(&migration).await {
                    Ok(written) => {
                        *migrated = Some(Migrated { earlier, object: written.object.clone() });
                        retries.count(&step.address)?;
                        found = Some(written.object);
                        continue;
                    }
                    Err(error) => error,
                }
            } else {
                let copies = self.copies(&pair, &earlier);
                match self.write(&request, &pair, copies, is_undoable(&pair, &losses)).await {
                    Ok(made) => return Ok(made),
                    Err(error) => error,
                }
            };
            let error = step.explain(error, pair.before.as_ref());
            found = retries.read_again(self.client, &step.address, pair.before.as_ref(), error).await?;
        }
    }

    /// Journals the write, sends it and records the outcome. The result means the same as that of [`send`](Self::send).
    async fn write(&self, request: &Request, pair: &Pair, copies: UndoCopies, undoable: bool) -> Result<Option<Pair>> {
        let competing = lost_writes::check_writes_to(self.client, self.records, &pair.address).await?;
        self.record_sending(pair, copies.clone(), undoable).await?;
        match self.client.send(request).await {
            Ok(written) => {
                lost_writes::record_superseded(self.records, &competing, InferredOutcome::NotMade);
                Ok(Some(self.record_made(pair, copies, written.object).await))
            }
            Err(error) if is_answer_lost(&error) => {
                // If one of the two is applied, the object does not show which.
                lost_writes::record_superseded(self.records, &competing, InferredOutcome::CannotTell);
                Ok(self.record_unknown(pair, error).await.then(|| pair.clone()))
            }
            Err(error) => Err(error),
        }
    }

    fn is_apply(&self) -> bool {
        matches!(self.previewed.step.operation, Operation::Apply { .. })
    }

    /// An apply that changes no value may still change which fields the next one prunes.
    fn changes_anything(&self, pair: &Pair) -> bool {
        let sides = pair.before.as_ref().zip(pair.after.as_ref());
        let changes_managers =
            sides.is_some_and(|(before, after)| Migration::of(before).is_some() || !keeps_managers(before, after));
        pair.effect() != Effect::Unchanged || (self.is_apply() && changes_managers)
    }

    fn migration(&self, pair: &Pair) -> Option<Request> {
        let object = pair.before.as_ref().filter(|_| self.is_apply())?;
        Some(managed_fields::replace_request(&pair.address, object, Migration::of(object)?.managed_fields))
    }

    /// `managers` are the object's `managedFields` before this step.
    fn copies(&self, pair: &Pair, managers: &Json) -> UndoCopies {
        // An undo also gives fields to the managers that had them before the change that it takes back.
        let before_undone = self.previewed.undoes.iter().flat_map(|undone| list(&undone.managers));
        UndoCopies {
            before: pair.before.clone(),
            after: pair.after.clone(),
            managers: before_undone.chain(list(managers)).cloned().collect(),
            scaled_generation: pair.scaled_object.as_ref().and_then(|it| it["metadata"]["generation"].as_u64()),
        }
    }

    async fn record_sending(&self, pair: &Pair, copies: UndoCopies, undoable: bool) -> Result<()> {
        let may_send = self.records.update_object(&self.key, Some(copies), |object| {
            if object.is_pending() {
                object.outcome = Outcome::Sending;
                object.effect = pair.effect();
                object.undoable = undoable && object.debug_pod.is_none();
            }
            object.is_pending()
        });
        if may_send != Some(true) {
            return Err(Error::stopped("it was stopped"));
        }
        self.records.save().await
    }

    async fn record_made(&self, pair: &Pair, copies: UndoCopies, answer: Json) -> Pair {
        let made = Pair { after: pair.after.is_some().then_some(answer), ..pair.clone() };
        let copies = UndoCopies { after: made.after.clone(), ..copies };
        // The answer to a scale does not show the managers.
        let newest = made.after.clone().filter(|_| !made.address.is_scale());
        let has_taken_fields =
            newest.as_ref().is_none_or(|it| managed_fields::has_taken_fields(it, &copies.managers, self.is_apply()));
        let affects_manifest = !stored_manifests::affected_by(&made.address, &copies).is_empty();
        let must_restore =
            (has_taken_fields || affects_manifest) && restore_managers::may_be_needed(&made.address, &copies);
        self.records.update_object(&self.key, Some(copies.clone()), |object| {
            object.set_made(made.effect());
            object.must_restore_managers = must_restore;
        });
        if must_restore {
            restore_managers::restore(self.client, self.records, &self.key, &copies, newest).await;
        }
        made
    }

    /// Returns whether the first checks found that the write was made.
    async fn record_unknown(&self, pair: &Pair, cause: Error) -> bool {
        let cause = self.previewed.step.explain(cause, pair.before.as_ref());
        self.records.update_object(&self.key, None, |object| object.set_unknown(&cause.message));
        for pause in FIRST_CHECKS {
            sleep(pause).await;
            match lost_writes::check(self.client, self.records, &self.key).await {
                Ok(InferredOutcome::NotYet) | Err(_) => {}
                Ok(inferred) => return inferred == InferredOutcome::Made,
            }
        }
        false
    }
}
