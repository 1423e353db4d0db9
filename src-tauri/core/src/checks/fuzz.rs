//! What `scripts/fuzz` feeds: each of our parsers, on any bytes. None may panic, hang or grow without bound.

use crate::{cluster, insight, kubeconfig, streams, view, watch, workloads};

/// The reader, and every edit.
pub fn kubeconfig(bytes: &[u8]) {
    kubeconfig::edit::exercise(bytes);
}

/// Label selectors, and a table's filter.
pub fn selectors(bytes: &[u8]) {
    view::exercise(&String::from_utf8_lossy(bytes));
}

/// Pages of lists, watch events, discovery, refusals and log lines.
pub fn replies(bytes: &[u8]) {
    let kind = cluster::exercise(bytes);
    watch::exercise(bytes, &kind);
    workloads::exercise(&String::from_utf8_lossy(bytes));
}

/// SPDY's frames.
pub fn spdy(bytes: &[u8]) {
    streams::exercise(bytes);
}

/// A Helm release's record.
pub fn helm(bytes: &[u8]) {
    insight::exercise(bytes);
}

/// The seeds are kept with each input that has ever broken a parser.
#[cfg(test)]
#[test]
fn no_seed_or_finding_breaks_a_parser() {
    let targets = [
        ("kubeconfig", kubeconfig as fn(&[u8])),
        ("selectors", selectors),
        ("replies", replies),
        ("spdy", spdy),
        ("helm", helm),
    ];
    for (name, target) in targets {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fuzz/seeds").join(name);
        let seeds: Vec<_> = std::fs::read_dir(folder).unwrap().map(|seed| seed.unwrap().path()).collect();
        assert!(seeds.len() > 1, "{name}");
        for seed in seeds {
            let bytes = std::fs::read(&seed).unwrap();
            assert!(std::panic::catch_unwind(|| target(&bytes)).is_ok(), "{}", seed.display());
        }
    }
}
