//! Sorts by a column. The column's values are all read in one mode: the first that can parse every one of them.

use std::cmp::Ordering;

use kubetend_connections::watch::cells::{find_time, parse_duration};
use kubetend_kinds::compute::quantity;
use rayon::prelude::*;

use super::PARALLEL_CHUNK;

/// How many bytes of an encoded key fit into its rank. See [`sort_positions`].
const PREFIX_BYTES: usize = 11;

/// How a column's cells are read for sorting. The modes are tried in this order, so `2m` is a quantity in
/// a column that also has `500`, and a duration in one that also has `1h`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SortMode {
    Age,
    /// Counts such as `1/2`.
    Ratio,
    /// Counts and quantities.
    Number,
    Duration,
    /// Versions and IP addresses.
    Dotted,
    Text,
}

#[derive(Clone, Copy, Debug)]
pub enum SortKey<'a> {
    Value(f64),
    Dotted(&'a str),
    Text(&'a str),
    /// An empty cell, or one such as `<none>`. It is valid in every mode, and comes last in both directions.
    Blank,
}

impl SortMode {
    /// The first mode to try for the column with this id.
    pub fn first_for(column: &str) -> Self {
        match &*column.to_lowercase() {
            "name" | "@context" | "@namespace" => Self::Text,
            // Read as a number, version 1.10 would come before 1.9.
            name if name.contains("version") => Self::Dotted,
            _ => Self::Age,
        }
    }

    /// The mode to try if this one cannot parse a cell.
    pub fn next(self) -> Self {
        match self {
            Self::Age => Self::Ratio,
            Self::Ratio => Self::Number,
            Self::Number => Self::Duration,
            Self::Duration => Self::Dotted,
            Self::Dotted | Self::Text => Self::Text,
        }
    }

    /// Returns `None` if this mode cannot parse the cell.
    pub fn key(self, cell: &str) -> Option<SortKey<'_>> {
        let is_placeholder = cell.starts_with('<') && cell.ends_with('>');
        if cell.is_empty() || is_placeholder {
            return Some(SortKey::Blank);
        }
        match self {
            Self::Age => find_time(cell).filter(|(start, _)| *start == 0).map(|(_, time)| SortKey::Value(-time as f64)),
            Self::Ratio => parse_ratio(cell).map(SortKey::Value),
            Self::Number => parse_number(cell).map(SortKey::Value),
            Self::Duration => parse_duration(cell).map(|seconds| SortKey::Value(seconds as f64)),
            Self::Dotted => {
                let cell = cell.strip_prefix('v').unwrap_or(cell);
                let rest = cell.trim_start_matches(|c: char| c.is_ascii_digit());
                let starts_with_digits = rest.len() < cell.len();
                (starts_with_digits && (rest.is_empty() || rest.starts_with('.'))).then_some(SortKey::Dotted(cell))
            }
            Self::Text => Some(SortKey::Text(cell)),
        }
    }
}

impl SortKey<'_> {
    /// Both keys must come from the same mode.
    pub fn compare(self, other: Self, descending: bool) -> Ordering {
        let order = match (self, other) {
            (Self::Value(a), Self::Value(b)) => a.total_cmp(&b),
            (Self::Dotted(a), Self::Dotted(b)) => natural_order_bytes(a).cmp(natural_order_bytes(b)),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => return matches!(self, Self::Blank).cmp(&matches!(other, Self::Blank)),
        };
        if descending { order.reverse() } else { order }
    }

    /// Appends an encoding whose byte order is the order that `compare` gives.
    fn encode(self, out: &mut Vec<u8>) {
        match self {
            Self::Value(value) if value.is_sign_negative() => out.extend((!value.to_bits()).to_be_bytes()),
            Self::Value(value) => out.extend((value.to_bits() | 1 << 63).to_be_bytes()),
            Self::Dotted(text) => natural_order_bytes(text).for_each(|byte| out.push(byte)),
            Self::Text(text) => out.extend_from_slice(text.as_bytes()),
            Self::Blank => {}
        }
    }
}

/// Returns the positions `0..count` in the order of a stable sort by `key`, or `None` if a position has no key.
///
/// It sorts ranks instead of keys. A rank is a `u128` that holds, from the highest byte down, the first
/// [`PREFIX_BYTES`] of the encoded key, one byte for the key's length, and four for the position. Only keys whose
/// prefixes tie are then compared by their remaining bytes.
pub fn sort_positions<'a>(
    count: usize,
    key: impl Fn(usize) -> Option<SortKey<'a>> + Sync,
    descending: bool,
) -> Option<Vec<u32>> {
    let mut ranks = vec![0; count];
    let chunks = ranks.par_chunks_mut(PARALLEL_CHUNK).enumerate();
    let suffixes: Vec<Suffixes> = chunks
        .map(|(index, ranks)| fill_ranks(ranks, index * PARALLEL_CHUNK, &key, descending))
        .collect::<Option<_>>()?;
    let suffix = |rank: &u128| {
        let position = position_of(*rank) as usize;
        suffixes[position / PARALLEL_CHUNK].get(position % PARALLEL_CHUNK)
    };

    ranks.par_sort_unstable();
    let same_prefix = ranks.chunk_by_mut(|a, b| a >> u32::BITS == b >> u32::BITS);
    let ties: Vec<_> = same_prefix.filter(|tied| tied.len() > 1 && !suffix(&tied[0]).is_empty()).collect();
    ties.into_par_iter().with_min_len(PARALLEL_CHUNK / 64).for_each(|tied| {
        tied.par_sort_by(|a, b| if descending { suffix(b).cmp(suffix(a)) } else { suffix(a).cmp(suffix(b)) });
    });
    Some(ranks.into_iter().map(position_of).collect())
}

/// For each key of one chunk, the encoded bytes that did not fit into its rank.
struct Suffixes {
    bytes: Vec<u8>,
    /// Suffix `i` is `bytes[offsets[i]..offsets[i + 1]]`.
    offsets: Vec<usize>,
}

impl Suffixes {
    fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.offsets[index]..self.offsets[index + 1]]
    }
}

/// Computes the ranks of one chunk, which starts at `first_position`. Returns `None` if a position has no key.
fn fill_ranks<'a>(
    ranks: &mut [u128],
    first_position: usize,
    key: &impl Fn(usize) -> Option<SortKey<'a>>,
    descending: bool,
) -> Option<Suffixes> {
    let mut bytes = Vec::new();
    let mut offsets = vec![0];
    for (rank, position) in ranks.iter_mut().zip(first_position..) {
        let start = bytes.len();
        key(position)?.encode(&mut bytes);
        *rank = prefix(&bytes[start..], descending) << u32::BITS | position as u128;
        bytes.drain(start..bytes.len().min(start + PREFIX_BYTES));
        offsets.push(bytes.len());
    }
    Some(Suffixes { bytes, offsets })
}

fn position_of(rank: u128) -> u32 {
    rank as u32
}

/// Packs an encoded key's first bytes and its length into the low 12 bytes. A blank key is empty, and comes last.
fn prefix(encoded: &[u8], descending: bool) -> u128 {
    let mut bytes = [0; 16];
    bytes[4..].iter_mut().zip(encoded).for_each(|(target, byte)| *target = *byte);
    bytes[15] = encoded.len().min(PREFIX_BYTES + 1) as u8;
    let prefix = u128::from_be_bytes(bytes);
    if descending || encoded.is_empty() { !prefix } else { prefix }
}

/// Yields the text's bytes with the length of each run of digits before that run, so that 9 comes before 10.
fn natural_order_bytes(text: &str) -> impl Iterator<Item = u8> {
    text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).flat_map(|run| {
        let length = run[0].is_ascii_digit().then(|| run.len().try_into().unwrap_or(u8::MAX));
        length.into_iter().chain(run.iter().copied())
    })
}

/// Gives values that put 0/3 before 1/2 before 1/1 before 3/3.
fn parse_ratio(cell: &str) -> Option<f64> {
    let (ready, desired) = cell.split_once('/')?;
    let ready = f64::from(ready.parse::<u32>().ok()?);
    let desired = f64::from(desired.parse::<u32>().ok()?);
    Some(if desired > 0.0 { ready / desired + desired * 1e-9 } else { 1.0 })
}

/// Parses the quantity at the start of a cell such as `3 (5m ago)`, `50%` or `80/TCP`.
fn parse_number(cell: &str) -> Option<f64> {
    quantity(cell.split([' ', '%', '/']).next()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_by_ranks_agrees_with_comparing_keys() {
        let mut random = fastrand::Rng::with_seed(1);
        let texts = [
            "a",
            "a\0",
            "\0",
            "é",
            "eleven-long",
            "eleven-long\0",
            "eleven-longeleven-longb",
            "eleven-longeleven-longa",
            "1.10",
            "1.9",
        ];
        let kinds = [
            texts.map(SortKey::Text),
            texts.map(SortKey::Dotted),
            [0.0, -0.0, 1.0, -1.0, 1e300, -1e300, 0.5, -0.5, 2.0, f64::INFINITY].map(SortKey::Value),
        ];
        for (choices, descending) in kinds.iter().flat_map(|choices| [(choices, false), (choices, true)]) {
            let keys: Vec<_> = (0..2 * PARALLEL_CHUNK + 1)
                .map(|_| choices.get(random.usize(..12)).copied().unwrap_or(SortKey::Blank))
                .collect();
            let mut expected: Vec<_> = (0..keys.len() as u32).collect();
            expected.sort_by(|a, b| keys[*a as usize].compare(keys[*b as usize], descending));
            assert_eq!(sort_positions(keys.len(), |position| Some(keys[position]), descending), Some(expected));
        }
    }

    #[test]
    fn a_column_sorts_in_the_first_mode_that_parses_all_its_values() {
        for (name, ascending) in [
            ("Capacity", &["-1", "500m", "2", "10", "1k", "1Ki", "129e6", "900Mi", "1G", "1Gi", "<none>"][..]),
            ("Restarts", &["2 (5m ago)", "10"]),
            ("Ready", &["0/3", "1/2", "1/1", "3/3"]),
            ("IP", &["10.0.0.9", "10.0.0.10", "<none>"]),
            ("Interval", &["30s", "2m", "1h"]),
            ("Chart", &["1.2.3", "1.9", "1.10"]),
            ("Version", &["1.9", "v1.10"]),
            ("Weight", &["1.10", "1.9"]),
            ("Hash", &["1e10abc", "2222222", "31f", "9", "a1"]),
            ("Copies", &["2", "10", ""]),
            ("Name", &["10", "9"]),
        ] {
            let mut mode = SortMode::first_for(name);
            while ascending.iter().any(|cell| mode.key(cell).is_none()) {
                mode = mode.next();
            }
            let compare = |a, b| mode.key(a).unwrap().compare(mode.key(b).unwrap(), false);
            assert!(ascending.is_sorted_by(|a, b| compare(a, b).is_lt()), "{name} as {mode:?}");
        }
        assert!(SortKey::Value(1.0).compare(SortKey::Blank, true).is_lt());
    }
}
