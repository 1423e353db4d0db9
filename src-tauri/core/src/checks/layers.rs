//! Imports point down the list of layers in `lib.rs`, so there is no cycle.

use std::{fs, path::Path};

use regex::Regex;

fn code_in(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code_in(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).map(|line| format!("{line}\n")).collect()
}

/// The first segment of each path that begins with `crate::`.
fn imports(code: &str) -> Vec<String> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let (mut depth, mut starts) = (0, vec![]);
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, '}') => break,
                (0, _) => {
                    starts.push(at);
                    break;
                }
                (1, '{' | ',') => starts.push(at + 1),
                _ => {}
            }
        }
        let name = |at: usize| {
            rest[at..].trim_start().chars().take_while(|c| c.is_alphanumeric() || "_*".contains(*c)).collect()
        };
        names.extend(starts.into_iter().map(name).filter(|name: &String| !name.is_empty()));
    }
    names
}

#[test]
fn every_layer_imports_only_from_those_below_it() {
    assert_eq!(imports("use crate::{a::{B, c}, D}; crate::e::f(g, h)"), ["a", "D", "e"]);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = code_in(&source.join("lib.rs"));
    let declared = Regex::new(r"mod (\w+);").unwrap();
    let layers: Vec<_> =
        declared.captures_iter(&root).map(|found| found[1].to_owned()).filter(|layer| layer != "checks").collect();
    assert_eq!((&*layers[0], &*layers[layers.len() - 1]), ("api", "model"));
    for (level, layer) in layers.iter().enumerate() {
        let folder = source.join(layer);
        for import in imports(&code_in(&if folder.is_dir() { folder } else { folder.with_extension("rs") })) {
            assert!(layers[level..].contains(&import), "{layer} imports crate::{import}");
        }
    }
}
