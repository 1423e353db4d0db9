//! How a column sorts: by the one scale that fits all its values.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::SHARE;
use crate::{
    object::quantity,
    watch::cells::{duration, first_time},
};

/// How many of a key's bytes fit into its rank.
const HEAD: usize = 11;

/// In the order in which they are tried. `2m` is a quantity beside `500`, and a duration beside `1h`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Age,
    /// `1/2`
    Ratio,
    /// Counts and quantities.
    Number,
    Duration,
    /// Versions and addresses.
    Dotted,
    Text,
}

#[derive(Clone, Copy, Debug)]
pub enum Key<'a> {
    Value(f64),
    Dotted(&'a str),
    Text(&'a str),
    /// No value. It fits every scale, and comes last in both directions.
    Blank,
}

impl Scale {
    pub fn first_for(column: &str) -> Self {
        match &*column.to_lowercase() {
            "name" | "@context" | "@namespace" => Self::Text,
            // 1.10 is a number too, and a smaller one than 1.9.
            name if name.contains("version") => Self::Dotted,
            _ => Self::Age,
        }
    }

    pub fn next(self) -> Self {
        match self {
            Self::Age => Self::Ratio,
            Self::Ratio => Self::Number,
            Self::Number => Self::Duration,
            Self::Duration => Self::Dotted,
            Self::Dotted | Self::Text => Self::Text,
        }
    }

    /// `None` if the cell does not fit.
    pub fn key(self, cell: &str) -> Option<Key<'_>> {
        if cell.is_empty() || cell.starts_with('<') && cell.ends_with('>') {
            return Some(Key::Blank);
        }
        match self {
            Self::Age => first_time(cell).filter(|(start, _)| *start == 0).map(|(_, time)| Key::Value(-time as f64)),
            Self::Ratio => ratio(cell).map(Key::Value),
            Self::Number => number(cell).map(Key::Value),
            Self::Duration => duration(cell).map(|seconds| Key::Value(seconds as f64)),
            Self::Dotted => {
                let cell = cell.strip_prefix('v').unwrap_or(cell);
                let rest = cell.trim_start_matches(|c: char| c.is_ascii_digit());
                (rest.len() < cell.len() && (rest.is_empty() || rest.starts_with('.'))).then_some(Key::Dotted(cell))
            }
            Self::Text => Some(Key::Text(cell)),
        }
    }
}

impl Key<'_> {
    /// Both must be of one scale.
    pub fn compare(self, other: Self, descending: bool) -> Ordering {
        let order = match (self, other) {
            (Self::Value(a), Self::Value(b)) => a.total_cmp(&b),
            (Self::Dotted(a), Self::Dotted(b)) => spelled(a).cmp(spelled(b)),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => return matches!(self, Self::Blank).cmp(&matches!(other, Self::Blank)),
        };
        if descending { order.reverse() } else { order }
    }

    /// Appends bytes that order keys as `compare` does.
    fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::Value(value) if value.is_sign_negative() => out.extend((!value.to_bits()).to_be_bytes()),
            Self::Value(value) => out.extend((value.to_bits() | 1 << 63).to_be_bytes()),
            Self::Dotted(text) => spelled(text).for_each(|byte| out.push(byte)),
            Self::Text(text) => out.extend_from_slice(text.as_bytes()),
            Self::Blank => {}
        }
    }
}

/// The positions of `count` keys, in the order of a stable sort. `None` if one is missing.
///
/// What is sorted is ranks: numbers made of a key's first bytes, how many it has, and its position. Only keys that tie
/// are compared by their tails.
pub fn sorted<'a>(count: usize, key: impl Fn(usize) -> Option<Key<'a>> + Sync, descending: bool) -> Option<Vec<u32>> {
    let mut ranks = vec![0; count];
    let rank_share = |(share, ranks): (usize, &mut [u128])| {
        let (mut bytes, mut ends) = (Vec::new(), vec![0]);
        for (rank, position) in ranks.iter_mut().zip(share * SHARE..) {
            let start = bytes.len();
            key(position)?.write(&mut bytes);
            *rank = head(&bytes[start..], descending) << 32 | position as u128;
            bytes.drain(start..bytes.len().min(start + HEAD));
            ends.push(bytes.len());
        }
        Some((bytes, ends))
    };
    let tails: Vec<_> = ranks.par_chunks_mut(SHARE).enumerate().map(rank_share).collect::<Option<_>>()?;
    let tail = |rank: &u128| {
        let position = *rank as u32 as usize;
        let (bytes, ends) = &tails[position / SHARE];
        &bytes[ends[position % SHARE]..ends[position % SHARE + 1]]
    };
    ranks.par_sort_unstable();
    let ties = ranks.chunk_by_mut(|a, b| a >> 32 == b >> 32);
    let open: Vec<_> = ties.filter(|tied| tied.len() > 1 && !tail(&tied[0]).is_empty()).collect();
    open.into_par_iter().with_min_len(SHARE / 64).for_each(|tied| {
        tied.par_sort_by(|a, b| if descending { tail(b).cmp(tail(a)) } else { tail(a).cmp(tail(b)) });
    });
    Some(ranks.into_iter().map(|rank| rank as u32).collect())
}

/// A key's first bytes, then how many it has. A blank has none, and comes last.
fn head(key: &[u8], descending: bool) -> u128 {
    let mut bytes = [0; 16];
    bytes[4..].iter_mut().zip(key).for_each(|(byte, own)| *byte = *own);
    bytes[15] = key.len().min(HEAD + 1) as u8;
    let head = u128::from_be_bytes(bytes);
    if descending || key.is_empty() { !head } else { head }
}

/// With each run of digits led by its length, so that 9 comes before 10.
fn spelled(text: &str) -> impl Iterator<Item = u8> {
    text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).flat_map(|run| {
        let length = run[0].is_ascii_digit().then(|| run.len().try_into().unwrap_or(u8::MAX));
        length.into_iter().chain(run.iter().copied())
    })
}

/// 0/3 before 1/2 before 1/1 before 3/3.
fn ratio(cell: &str) -> Option<f64> {
    let (have, wanted) = cell.split_once('/')?;
    let (have, wanted) = (f64::from(have.parse::<u32>().ok()?), f64::from(wanted.parse::<u32>().ok()?));
    Some(if wanted > 0.0 { have / wanted + wanted * 1e-9 } else { 1.0 })
}

fn number(cell: &str) -> Option<f64> {
    // 3 (5m ago), 50%, 80/TCP
    quantity(cell.split([' ', '%', '/']).next()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_give_the_order_that_keys_do() {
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
            texts.map(Key::Text),
            texts.map(Key::Dotted),
            [0.0, -0.0, 1.0, -1.0, 1e300, -1e300, 0.5, -0.5, 2.0, f64::INFINITY].map(Key::Value),
        ];
        for (choices, descending) in kinds.iter().flat_map(|it| [(it, false), (it, true)]) {
            let keys: Vec<_> =
                (0..2 * SHARE + 1).map(|_| choices.get(random.usize(..12)).copied().unwrap_or(Key::Blank)).collect();
            let mut expected: Vec<_> = (0..keys.len() as u32).collect();
            expected.sort_by(|a, b| keys[*a as usize].compare(keys[*b as usize], descending));
            assert_eq!(sorted(keys.len(), |at| Some(keys[at]), descending), Some(expected));
        }
    }

    #[test]
    fn a_column_sorts_by_what_all_its_values_are() {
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
            let mut scale = Scale::first_for(name);
            while ascending.iter().any(|cell| scale.key(cell).is_none()) {
                scale = scale.next();
            }
            let compare = |a, b| scale.key(a).unwrap().compare(scale.key(b).unwrap(), false);
            assert!(ascending.is_sorted_by(|a, b| compare(a, b).is_lt()), "{name} as {scale:?}");
        }
        assert!(Key::Value(1.0).compare(Key::Blank, true).is_lt());
    }
}
