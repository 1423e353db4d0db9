//! Makes labels unique, by appending the least detail that tells equal short forms apart.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
    path::is_separator,
};

use super::{append_detail, providers::ShortForm, visible_text};

/// What a context's label is made from.
pub struct LabelParts<'a> {
    pub short_form: ShortForm<'a>,
    /// The path of the kubeconfig file that defines the context.
    pub source: &'a str,
}

/// Returns a label for each context, in the same order. No two labels look alike.
pub fn labels(contexts: &[LabelParts<'_>]) -> Vec<String> {
    let mut labels: Vec<_> = contexts.iter().map(|context| context.short_form.text.clone()).collect();
    // Each clash holds the indices of contexts whose labels look alike.
    let mut clashes = duplicate_groups(0..contexts.len(), |index| visible_text(&labels[index]));
    while let Some(clash) = clashes.pop() {
        let Some(details) = distinguishing_details(contexts, &clash) else { continue };
        for (index, detail) in clash.iter().zip(&details) {
            labels[*index] = append_detail(&labels[*index], detail);
        }
        for positions in duplicate_groups(0..clash.len(), |position| details[position]) {
            clashes.push(positions.into_iter().map(|position| clash[position]).collect());
        }
    }
    number_duplicates(&mut labels);
    labels
}

/// One detail for each context in `clash`. The candidates are the short forms' two details and then the file paths.
/// This picks the first that tells all the contexts apart, or else the first that tells some of them apart.
fn distinguishing_details<'a>(contexts: &[LabelParts<'a>], clash: &[usize]) -> Option<Vec<&'a str>> {
    let details = |rank: usize| clash.iter().map(|index| contexts[*index].short_form.details[rank]).collect::<Vec<_>>();
    let sources: Vec<_> = clash.iter().map(|index| contexts[*index].source).collect();
    let candidates = [details(0), details(1), shortest_unique_suffixes(&sources)];
    let count_distinct = |values: &Vec<&str>| values.iter().collect::<HashSet<_>>().len();
    let separates_all = candidates.iter().position(|values| count_distinct(values) == clash.len());
    let chosen = separates_all.or_else(|| candidates.iter().position(|values| count_distinct(values) > 1))?;
    candidates.into_iter().nth(chosen)
}

/// Groups the indices by their key, and returns the groups that have two or more members.
fn duplicate_groups<K: Eq + Hash>(indices: impl Iterator<Item = usize>, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for index in indices {
        groups.entry(key(index)).or_default().push(index);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// For each path, the fewest trailing components that no other path ends with.
fn shortest_unique_suffixes<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    let suffixes = |path: &'a str| path.rmatch_indices(is_separator).map(move |(separator, _)| &path[separator + 1..]);
    let distinct_paths: HashSet<_> = paths.iter().copied().collect();
    let mut counts: HashMap<_, usize> = HashMap::new();
    for suffix in distinct_paths.into_iter().flat_map(suffixes) {
        *counts.entry(suffix).or_default() += 1;
    }
    paths.iter().map(|path| suffixes(path).find(|suffix| counts.get(suffix) == Some(&1)).unwrap_or(path)).collect()
}

/// Appends a number to each label that still looks like an earlier one. That happens if names differ only in invisible
/// characters, or if a name spells out another context's label.
fn number_duplicates(labels: &mut [String]) {
    let mut taken = HashSet::new();
    let repeated: Vec<_> = labels.iter_mut().filter(|label| !taken.insert(visible_text(label))).collect();
    let mut last_numbers: HashMap<_, usize> = HashMap::new();
    for label in repeated {
        let number = last_numbers.entry(visible_text(label)).or_insert(1);
        *label = loop {
            *number += 1;
            let numbered = append_detail(label, &number.to_string());
            if taken.insert(visible_text(&numbered)) {
                break numbered;
            }
        };
    }
}
