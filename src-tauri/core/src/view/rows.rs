//! All the rows of one source, whatever the query. A new filter or order is worked out on their positions alone.

use std::sync::Arc;

use crate::watch::{Entry, Revision};

/// In order of their keys.
#[derive(Default)]
pub struct Rows(Vec<Arc<Entry>>);

/// What has become of the positions in [`Rows`].
#[derive(Default)]
pub struct Moves {
    /// Where each earlier row is now, unless it has changed or gone.
    kept: Vec<Option<u32>>,
    /// The new and the changed rows, in order.
    pub arrived: Vec<u32>,
}

impl Moves {
    pub fn of(&self, position: u32) -> Option<u32> {
        *self.kept.get(position as usize)?
    }
}

impl Rows {
    pub fn at(&self, position: u32) -> &Arc<Entry> {
        &self.0[position as usize]
    }

    pub fn find(&self, key: &str) -> Option<u32> {
        self.0.binary_search_by(|row| row.key().cmp(key)).ok().map(|position| position as u32)
    }

    /// Groups positions that are in order, and reads few of their keys to do so.
    pub fn by_namespace<'a>(&'a self, mut positions: &'a [u32]) -> impl Iterator<Item = (&'a str, &'a [u32])> {
        let namespace_at = |position: &u32| self.at(*position).namespace_and_name().0;
        std::iter::from_fn(move || {
            let (first, rest) = positions.split_first()?;
            let namespace = namespace_at(first);
            let others = rest.partition_point(|position| namespace_at(position) == namespace);
            Some((namespace, positions.split_off(..=others)?))
        })
    }

    /// As if every row had just come.
    pub fn all_new(&self) -> Moves {
        Moves { kept: Vec::new(), arrived: (0..self.0.len() as u32).collect() }
    }

    /// `changes` is in order of their keys.
    pub fn apply(&mut self, changes: Vec<Revision>) -> Moves {
        let mut rest = std::mem::take(&mut self.0).into_iter();
        let mut moves = Moves { kept: Vec::with_capacity(rest.len()), arrived: Vec::new() };
        self.0.reserve_exact(rest.len() + changes.len());
        for Revision { old, new } in changes {
            let Some(row) = new.as_ref().or(old.as_ref()) else { continue };
            let found = rest.as_slice().binary_search_by(|other| other.key().cmp(row.key()));
            let (Ok(before) | Err(before)) = found;
            self.keep(rest.by_ref().take(before), &mut moves);
            if found.is_ok() {
                rest.next();
                moves.kept.push(None);
            }
            if let Some(new) = new {
                moves.arrived.push(self.0.len() as u32);
                self.0.push(new);
            }
        }
        self.keep(rest, &mut moves);
        moves
    }

    fn keep(&mut self, rows: impl Iterator<Item = Arc<Entry>>, moves: &mut Moves) {
        let start = self.0.len() as u32;
        self.0.extend(rows);
        moves.kept.extend((start..self.0.len() as u32).map(Some));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_namespace_is_one_group_though_another_begins_with_its_name() {
        let mut rows = Rows::default();
        let new = |key| Revision { old: None, new: Some(Arc::new(Entry::line(key, ""))) };
        let all = rows.apply(["a-b/x", "a/x", "a/y", "a/z", "ab/x"].map(new).into()).arrived;
        let groups: Vec<_> = rows.by_namespace(&all).collect();
        assert_eq!(groups, [("a-b", &[0][..]), ("a", &[1, 2, 3]), ("ab", &[4])]);
    }

    #[test]
    fn positions_follow_their_rows_through_any_changes() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut rows, mut model) = (Rows::default(), BTreeMap::new());
        for _ in 0..200 {
            let keys: Vec<_> = ('a'..='z').filter(|_| random.u8(..4) == 0).map(String::from).collect();
            let revise = |key: &String| {
                let new = random.bool().then(|| Arc::new(Entry::line(key, "")));
                let old = model.remove(key);
                model.extend(new.clone().map(|new| (key.clone(), new)));
                Revision { old, new }
            };
            let before = rows.0.clone();
            let moves = rows.apply(keys.iter().map(revise).collect());

            assert!(rows.0.iter().map(Arc::as_ptr).eq(model.values().map(Arc::as_ptr)));
            for (row, position) in before.iter().zip(0..) {
                let now = rows.find(row.key()).filter(|now| Arc::ptr_eq(rows.at(*now), row));
                assert_eq!(moves.of(position), now);
            }
            assert_eq!(moves.arrived, keys.iter().filter_map(|key| rows.find(key)).collect::<Vec<_>>());
        }
    }
}
