//! The fuzz targets that `scripts/fuzz` runs. Each passes arbitrary bytes to some of the parsers, which must
//! not panic, hang or use unbounded memory.

use kubetend_connections::{streams, watch, workloads};

use crate::{insight, view};

/// Fuzzes the kubeconfig parser and every kubeconfig edit.
pub fn kubeconfig(bytes: &[u8]) {
    kubetend_kubeconfig::edit::fuzz(bytes);
}

/// Fuzzes the parsers of label selectors and table filters.
pub fn selectors(bytes: &[u8]) {
    view::fuzz(&String::from_utf8_lossy(bytes));
}

/// Fuzzes the decoding of what a server sends: list pages, watch events, discovery, error responses and log lines.
pub fn replies(bytes: &[u8]) {
    let kind = kubetend_client::fuzz(bytes);
    watch::fuzz(bytes, &kind);
    workloads::fuzz(&String::from_utf8_lossy(bytes));
}

/// Fuzzes the SPDY frame decoder.
pub fn spdy(bytes: &[u8]) {
    streams::fuzz(bytes);
}

/// Fuzzes the decoding of a Helm release record.
pub fn helm(bytes: &[u8]) {
    insight::fuzz(bytes);
}

/// The seed folders also hold every input that has ever broken a parser, so this is a regression test.
#[cfg(test)]
#[test]
fn no_parser_panics_on_a_fuzz_seed() {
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
