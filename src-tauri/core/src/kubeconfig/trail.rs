//! The places where a change would alter what a path leads to.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

const MAX_LINKS: usize = 40;

/// Each symlink on the way to `path`, and last the file itself or the first name that is missing.
/// Every one lies in a real folder that exists, which is the thing to watch.
pub fn trail(path: &Path) -> Vec<PathBuf> {
    let mut places = Vec::new();
    let mut rest = path.to_owned();
    let mut here = PathBuf::new();
    while let Some(part) = rest.components().next() {
        let mut after: PathBuf = rest.components().skip(1).collect();
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                here.pop();
            }
            Component::Prefix(_) => {
                // A prefix and its root only make sense together.
                here = rest.ancestors().last().unwrap_or(&rest).to_owned();
                after = rest.strip_prefix(&here).unwrap_or(Path::new("")).to_owned();
            }
            Component::RootDir => here.push(part),
            Component::Normal(_) => {
                here.push(part);
                if let Ok(target) = fs::read_link(&here) {
                    if places.len() == MAX_LINKS {
                        break;
                    }
                    places.push(here.clone());
                    here.pop();
                    after = target.join(after);
                } else if !here.is_dir() {
                    break;
                }
            }
        }
        rest = after;
    }
    places.push(here);
    places
}
