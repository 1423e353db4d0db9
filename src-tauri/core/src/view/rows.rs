//! All the rows of one source, whatever the query. Filtering and sorting work on positions in this list.

use std::sync::Arc;

use kubetend_connections::watch::{Entry, EntryChange};
use kubetend_kinds::health::Tone;

/// The rows, in order of their keys.
#[derive(Default)]
pub struct Rows(Vec<Arc<Entry>>);

/// How a batch of changes has moved the positions in [`Rows`].
#[derive(Default)]
pub struct Moves {
    /// The new position for each old one, or `None` if that row was changed or deleted.
    new_positions: Vec<Option<u32>>,
    /// The positions of the new and the changed rows, in ascending order.
    pub inserted: Vec<u32>,
}

impl Moves {
    pub fn new_position(&self, old_position: u32) -> Option<u32> {
        *self.new_positions.get(old_position as usize)?
    }
}

impl Rows {
    pub fn at(&self, position: u32) -> &Arc<Entry> {
        &self.0[position as usize]
    }

    pub fn has_tones(&self) -> bool {
        self.0.iter().any(|row| row.tone() != Tone::Plain)
    }

    pub fn find(&self, key: &str) -> Option<u32> {
        self.0.binary_search_by(|row| row.key().cmp(key)).ok().map(|position| position as u32)
    }

    /// Groups ascending positions by namespace. It uses binary search, so it reads few of the keys.
    pub fn by_namespace<'a>(&'a self, mut positions: &'a [u32]) -> impl Iterator<Item = (&'a str, &'a [u32])> {
        let namespace_at = |position: &u32| self.at(*position).namespace_and_name().0;
        std::iter::from_fn(move || {
            let (first, rest) = positions.split_first()?;
            let namespace = namespace_at(first);
            let same_namespace = rest.partition_point(|position| namespace_at(position) == namespace);
            Some((namespace, positions.split_off(..=same_namespace)?))
        })
    }

    /// Returns the moves that treat every row as newly inserted.
    pub fn all_inserted(&self) -> Moves {
        Moves { new_positions: Vec::new(), inserted: (0..self.0.len() as u32).collect() }
    }

    /// Merges changes, which must be in order of their keys, in one pass.
    pub fn apply(&mut self, changes: Vec<EntryChange>) -> Moves {
        let mut rest = std::mem::take(&mut self.0).into_iter();
        let mut moves = Moves { new_positions: Vec::with_capacity(rest.len()), inserted: Vec::new() };
        self.0.reserve_exact(rest.len() + changes.len());
        for EntryChange { old, new } in changes {
            let Some(row) = new.as_ref().or(old.as_ref()) else { continue };
            let found = rest.as_slice().binary_search_by(|other| other.key().cmp(row.key()));
            let (Ok(rows_before) | Err(rows_before)) = found;
            self.keep(rest.by_ref().take(rows_before), &mut moves);
            if found.is_ok() {
                rest.next();
                moves.new_positions.push(None);
            }
            if let Some(new) = new {
                moves.inserted.push(self.0.len() as u32);
                self.0.push(new);
            }
        }
        self.keep(rest, &mut moves);
        moves
    }

    /// Appends unchanged rows, and records their new positions.
    fn keep(&mut self, rows: impl Iterator<Item = Arc<Entry>>, moves: &mut Moves) {
        let start = self.0.len() as u32;
        self.0.extend(rows);
        moves.new_positions.extend((start..self.0.len() as u32).map(Some));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_namespace_is_one_group_though_another_begins_with_its_name() {
        let mut rows = Rows::default();
        let insertion = |key| EntryChange { old: None, new: Some(Arc::new(Entry::empty_row(key))) };
        let all = rows.apply(["a-b/x", "a/x", "a/y", "a/z", "ab/x"].map(insertion).into()).inserted;
        let groups: Vec<_> = rows.by_namespace(&all).collect();
        assert_eq!(groups, [("a-b", &[0][..]), ("a", &[1, 2, 3]), ("ab", &[4])]);
    }

    #[test]
    fn positions_follow_their_rows_through_any_changes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut rows = Rows::default();
        let mut model = BTreeMap::new();
        for _ in 0..200 {
            let keys: Vec<_> = ('a'..='z').filter(|_| random.u8(..4) == 0).map(String::from).collect();
            let random_change = |key: &String| {
                let new = random.bool().then(|| Arc::new(Entry::empty_row(key)));
                let old = model.remove(key);
                model.extend(new.clone().map(|new| (key.clone(), new)));
                EntryChange { old, new }
            };
            let before = rows.0.clone();
            let moves = rows.apply(keys.iter().map(random_change).collect());

            assert!(rows.0.iter().map(Arc::as_ptr).eq(model.values().map(Arc::as_ptr)));
            for (row, position) in before.iter().zip(0..) {
                let now = rows.find(row.key()).filter(|now| Arc::ptr_eq(rows.at(*now), row));
                assert_eq!(moves.new_position(position), now);
            }
            assert_eq!(moves.inserted, keys.iter().filter_map(|key| rows.find(key)).collect::<Vec<_>>());
        }
    }
}
