//! Checks, at the commit, that a step still does what its preview said.

use kubetend_common::{Error, Result};
use kubetend_kinds::untyped::{meta, number};
use serde_json::Value as Json;

use super::{
    client::ChangeClient,
    dry_run::dry_run,
    effects::{self, Loss, RelatedObjects},
    pair::Pair,
    plan::PreviewedStep,
    related::read_related,
    step::changed_meanwhile,
};

/// Verifies one step. It caches its dry run and the related objects, so that a retry on a busy object is quick.
pub struct StepVerifier<'a> {
    client: &'a ChangeClient,
    previewed: &'a PreviewedStep,
    /// The last pair that the server gave.
    checked: Option<Pair>,
    related: Option<RelatedObjects>,
}

/// What a step does and loses at the time of the commit.
pub struct Verified {
    pub pair: Pair,
    pub losses: Vec<Loss>,
}

impl<'a> StepVerifier<'a> {
    pub fn new(client: &'a ChangeClient, previewed: &'a PreviewedStep) -> Self {
        Self { client, previewed, checked: previewed.has_dry_run.then(|| previewed.pair.clone()), related: None }
    }

    /// Fails if the step would do or lose more than its preview said. `found` is the object as the caller has just read
    /// it.
    pub async fn verify(&mut self, found: Option<Json>) -> Result<Verified> {
        let previewed = self.previewed;
        let pair = match self.checked.as_ref().and_then(|pair| pair.rebased(found.as_ref())) {
            Some(pair) => pair,
            None => dry_run(self.client, &previewed.step, found).await?.pair,
        };
        if previewed.has_dry_run {
            let unpreviewed = previewed.pair.unpreviewed_fields(&pair);
            if !unpreviewed.is_empty() {
                return Err(changed_meanwhile(&pair, unpreviewed));
            }
        } else if !is_same_generation(previewed.pair.before.as_ref(), pair.before.as_ref()) {
            return Err(changed_meanwhile(&pair, Vec::new()));
        }

        let related = match self.related.take() {
            Some(related) => related,
            None => read_related(self.client, &pair).await?,
        };
        let losses = effects::losses(&pair, self.related.insert(related));
        if let Some(new) = losses.iter().find(|loss| !previewed.losses.contains(loss)) {
            return Err(loses_more(&pair, new));
        }
        self.checked = Some(pair.clone());
        Ok(Verified { pair, losses })
    }
}

pub fn loses_more(pair: &Pair, new: &Loss) -> Error {
    let message =
        format!("the change of {} now loses more than its preview said. {}", pair.address.title(), new.message);
    Error::conflict(message.trim_end_matches('.')).with_diff(pair.diff(false))
}

/// Returns whether the object is as it was at the preview. This checks a step that had no dry run to compare with.
fn is_same_generation(previewed: Option<&Json>, now: Option<&Json>) -> bool {
    let (Some(previewed), Some(now)) = (previewed, now) else { return previewed.is_none() && now.is_none() };
    match number(&now["metadata"]["generation"]) {
        0 => meta(previewed, "resourceVersion") == meta(now, "resourceVersion"),
        generation => number(&previewed["metadata"]["generation"]) == generation,
    }
}
