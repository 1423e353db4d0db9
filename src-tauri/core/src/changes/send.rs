//! Writes one object of a commit, and records what became of it.

use std::{sync::Arc, time::Duration};

use serde_json::Value as Json;
use tokio::time::sleep;

use super::{
    Effect, Outcome,
    client::{Client, Request, is_answer_lost},
    dry_run::Rounds,
    effects::is_undoable,
    managed_fields::{self, Migration, keeps_owners},
    outcome::Verdict,
    pair::Pair,
    plan::Previewed,
    record::{Copies, Key},
    records::Records,
    settle::{give_fields_back, look_at, may_own_fields},
    step::Operation,
    verify::Verifier,
};
use crate::{
    model::{Error, Result},
    object::list,
};

/// The pauses before the first looks at a write whose answer was lost. Later looks are left to the background.
const FIRST_LOOKS: [Duration; 3] = [Duration::ZERO, Duration::from_millis(500), Duration::from_secs(1)];

pub struct Sender<'a> {
    pub client: &'a Client,
    pub records: &'a Arc<Records>,
    pub key: Key,
    pub previewed: &'a Previewed,
}

impl Sender<'_> {
    /// Returns the pair if it was made, and `None` if the entry says that it was not, or that this is not known.
    /// An error is certain: the object was not changed, and the entry does not say so yet.
    pub async fn send(&self) -> Result<Option<Pair>> {
        let step = &self.previewed.step;
        let mut verifier = Verifier::new(self.client, self.previewed);
        let mut rounds = Rounds::default();
        let mut found = self.client.find(&step.address).await?;
        let mut owners = None;
        loop {
            let (pair, losses) = verifier.verify(found).await?;
            let request = step.request(pair.before.as_ref())?.filter(|_| self.changes_anything(&pair));
            let Some(request) = request else {
                self.records.update_entry(&self.key, None, |entry| entry.set_made(Effect::Unchanged));
                return Ok(Some(pair));
            };

            let error = if let Some(migration) = self.migration(&pair) {
                owners.get_or_insert_with(|| self.owners(&pair));
                match self.client.send(&migration).await {
                    Ok(written) => {
                        rounds.count(&step.address)?;
                        found = Some(written.object);
                        continue;
                    }
                    Err(error) => error,
                }
            } else {
                let owners = owners.clone().unwrap_or_else(|| self.owners(&pair));
                let copies = Copies { before: pair.before.clone(), after: pair.after.clone(), owners };
                self.record_sending(&pair, copies.clone(), is_undoable(&pair, &losses)).await?;
                match self.client.send(&request).await {
                    Ok(written) => return Ok(Some(self.record_made(pair, copies, written.object).await)),
                    Err(error) if is_answer_lost(&error) => return Ok(self.find_out(pair, error).await),
                    Err(error) => error,
                }
            };
            let error = step.explain(error, pair.before.as_ref());
            found = rounds.read_again(self.client, &step.address, pair.before.as_ref(), error).await?;
        }
    }

    fn is_apply(&self) -> bool {
        matches!(self.previewed.step.operation, Operation::Apply { .. })
    }

    /// An apply that changes no value may still change which fields the next one prunes.
    fn changes_anything(&self, pair: &Pair) -> bool {
        let sides = pair.before.as_ref().zip(pair.after.as_ref());
        let changes_owners =
            sides.is_some_and(|(before, after)| Migration::of(before).is_some() || !keeps_owners(before, after));
        pair.effect() != Effect::Unchanged || (self.is_apply() && changes_owners)
    }

    fn migration(&self, pair: &Pair) -> Option<Request> {
        let object = pair.before.as_ref().filter(|_| self.is_apply())?;
        Some(managed_fields::replacement(&pair.address, object, Migration::of(object)?.managed_fields))
    }

    /// An undo also gives fields to those who had them before the change that it takes back.
    fn owners(&self, pair: &Pair) -> Json {
        let earlier = self.previewed.undoes.iter().flat_map(|undone| list(&undone.owners));
        earlier.chain(list(&pair.managed_fields_before())).cloned().collect()
    }

    async fn record_sending(&self, pair: &Pair, copies: Copies, undoable: bool) -> Result<()> {
        let may_send = self.records.update_entry(&self.key, Some(copies), |entry| {
            if entry.is_pending() {
                entry.outcome = Outcome::Sending;
                entry.effect = pair.effect();
                entry.undoable = undoable;
            }
            entry.is_pending()
        });
        if may_send != Some(true) {
            return Err(Error::stopped("it was stopped"));
        }
        self.records.save().await
    }

    async fn record_made(&self, pair: Pair, copies: Copies, answer: Json) -> Pair {
        let made = Pair { after: pair.after.is_some().then_some(answer), ..pair };
        let copies = Copies { after: made.after.clone(), ..copies };
        let owns_fields = may_own_fields(&made.address, &copies, true);
        let owners = copies.owners.clone();
        self.records.update_entry(&self.key, Some(copies), |entry| {
            entry.set_made(made.effect());
            entry.owns_fields = owns_fields;
        });
        if owns_fields {
            let known = made.after.clone().filter(|_| !made.address.is_scale());
            give_fields_back(self.client, self.records, &self.key, &made.address, &owners, known).await;
        }
        made
    }

    async fn find_out(&self, pair: Pair, cause: Error) -> Option<Pair> {
        let cause = self.previewed.step.explain(cause, pair.before.as_ref());
        self.records.update_entry(&self.key, None, |entry| entry.set_unknown(&cause.message));
        for pause in FIRST_LOOKS {
            sleep(pause).await;
            match look_at(self.client, self.records, &self.key).await {
                Ok(Verdict::Made) => return Some(pair),
                Ok(Verdict::NotMade | Verdict::CannotTell) => return None,
                Ok(Verdict::NotYet) | Err(_) => {}
            }
        }
        None
    }
}
