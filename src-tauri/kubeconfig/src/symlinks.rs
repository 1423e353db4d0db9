//! Resolves a path one symlink at a time, to find every directory entry whose change would alter what the path refers
//! to.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

const MAX_LINKS: usize = 40;

/// The last path of [`resolution_chain`]. Unlike `fs::canonicalize`, this also works if the file does not exist.
pub fn final_target(path: &Path) -> Option<PathBuf> {
    resolution_chain(path).pop()
}

/// Every symlink on the way to `path`, followed by the file itself or by the first component that does not exist.
/// The parent of each returned path is a real, existing folder, so the caller can watch it.
pub fn resolution_chain(path: &Path) -> Vec<PathBuf> {
    let mut chain = Vec::new();
    let mut unresolved = path.to_owned();
    let mut resolved = PathBuf::new();
    while let Some(component) = unresolved.components().next() {
        let mut remainder: PathBuf = unresolved.components().skip(1).collect();
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                resolved.pop();
            }
            Component::Prefix(_) => {
                // On Windows, a prefix such as `C:` and the root after it must be taken together.
                resolved = unresolved.ancestors().last().unwrap_or(&unresolved).to_owned();
                remainder = unresolved.strip_prefix(&resolved).unwrap_or(Path::new("")).to_owned();
            }
            Component::RootDir => resolved.push(component),
            Component::Normal(_) => {
                resolved.push(component);
                if let Ok(target) = fs::read_link(&resolved) {
                    if chain.len() == MAX_LINKS {
                        break;
                    }
                    chain.push(resolved.clone());
                    resolved.pop();
                    remainder = target.join(remainder);
                } else if !resolved.is_dir() {
                    break;
                }
            }
        }
        unresolved = remainder;
    }
    chain.push(resolved);
    chain
}
