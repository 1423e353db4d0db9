//! Checks that each top-level module imports only from those that `lib.rs` declares after it, which rules out cycles.

use std::{fs, path::Path};

use regex::Regex;

/// Returns the code of a file, or of all files under a folder, without its comment lines.
fn read_code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| read_code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).map(|line| format!("{line}\n")).collect()
}

/// Returns the first segment of each path that begins with `crate::`.
fn crate_imports(code: &str) -> Vec<String> {
    let is_name_char = |c: &char| c.is_alphanumeric() || "_*".contains(*c);
    let mut names = Vec::new();
    for use_tree in code.split("crate::").skip(1) {
        for offset in path_offsets(use_tree) {
            let name: String = use_tree[offset..].trim_start().chars().take_while(is_name_char).collect();
            if !name.is_empty() {
                names.push(name);
            }
        }
    }
    names
}

/// Returns where each top-level path begins, in text that starts with one path (`a::b`) or a group (`{a::b, c}`).
fn path_offsets(use_tree: &str) -> Vec<usize> {
    if !use_tree.starts_with('{') {
        return vec![0];
    }
    let mut offsets = Vec::new();
    let mut depth = 0;
    for (offset, c) in use_tree.char_indices() {
        match c {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            break;
        }
        if depth == 1 && matches!(c, '{' | ',') {
            offsets.push(offset + 1);
        }
    }
    offsets
}

/// Returns the modules that `lib.rs` declares, from the top layer down.
fn declared_layers(source_dir: &Path) -> Vec<String> {
    let lib_code = read_code(&source_dir.join("lib.rs"));
    let declaration = Regex::new(r"mod (\w+);").unwrap();
    let modules = declaration.captures_iter(&lib_code).map(|captures| captures[1].to_owned());
    modules.filter(|module| module != "checks").collect()
}

#[test]
fn every_layer_imports_only_from_those_below_it() {
    assert_eq!(crate_imports("use crate::{a::{B, c}, D}; crate::e::f(g, h)"), ["a", "D", "e"]);

    let source_dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let layers = declared_layers(&source_dir);
    assert_eq!(layers.first().unwrap(), "api");
    assert_eq!(layers.last().unwrap(), "journal");

    for (level, layer) in layers.iter().enumerate() {
        let folder = source_dir.join(layer);
        let path = if folder.is_dir() { folder } else { folder.with_extension("rs") };
        let allowed = &layers[level..];
        for import in crate_imports(&read_code(&path)) {
            assert!(allowed.contains(&import), "{layer} imports crate::{import}");
        }
    }
}
