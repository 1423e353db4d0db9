//! Packs and unpacks the tar archives that carry a copy.
//!
//! An archive from a container is unpacked into a new folder. Paths with `..` are skipped and symbolic links are
//! created last, so no entry can be written outside that folder. A link is created only if its target is within the
//! copy.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io,
    path::{Component, Path, PathBuf},
};

use tar::{Archive, Builder, EntryType};

#[derive(Default)]
pub struct Unpacked {
    /// Whether the root itself is a symbolic link. Such a link is not created.
    pub root_is_symlink: bool,
    /// The entries that were not written: devices, links that lead out of the copy, and paths outside the root.
    pub skipped: Vec<PathBuf>,
}

/// Unpacks the file or folder named `root` into `folder`. `remote_root` is the root's path in the container.
pub fn unpack(archive: File, root: &str, remote_root: &Path, folder: &Path) -> io::Result<Unpacked> {
    let mut unpacked = Unpacked::default();
    let mut links = Vec::new();
    for entry in Archive::new(archive).entries()? {
        let mut entry = entry?;
        let Some(name) = path_under_root(root, &entry.path()?) else {
            unpacked.skipped.push(entry.path()?.into_owned());
            continue;
        };
        let path = folder.join(&name);
        let target = entry.link_name()?.unwrap_or_default().into_owned();
        let original = path_under_root(root, &target).map(|original| folder.join(original));
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        match (entry.header().entry_type(), original) {
            (EntryType::Directory, _) => fs::create_dir_all(path)?,
            (EntryType::Regular | EntryType::GNUSparse, _) => {
                entry.unpack(path)?;
            }
            // tar sends a file that occurs twice only once, and then a hard link to the original.
            (EntryType::Link, Some(original)) if original.is_file() && original != path => {
                fs::copy(original, path)?;
            }
            (EntryType::Symlink, _) if name == Path::new(root) => unpacked.root_is_symlink = true,
            (EntryType::Symlink, _) => links.push((name, target)),
            _ => unpacked.skipped.push(name),
        }
    }
    for (name, target) in links {
        let safe_target = link_target_within_root(&name, &target, remote_root);
        let is_created = safe_target.is_some_and(|target| symlink(&target, &folder.join(&name)).is_ok());
        if !is_created {
            unpacked.skipped.push(name);
        }
    }
    Ok(unpacked)
}

/// Returns the relative target for the link `name`, if it stays under the root.
///
/// `..` is allowed only at the start of the target. Later it could follow another link, and lead out of the root.
fn link_target_within_root(name: &Path, target: &Path, remote_root: &Path) -> Option<PathBuf> {
    // The number of folders between the root and the link.
    let depth = name.components().count().checked_sub(2)?;
    let target = match target.strip_prefix(remote_root) {
        Ok(from_root) if remote_root.has_root() => {
            let to_root = if depth == 0 { "./".into() } else { "../".repeat(depth) };
            PathBuf::from(to_root).join(from_root)
        }
        _ => target.to_owned(),
    };
    let parts: Vec<_> = target.components().filter(|part| *part != Component::CurDir).collect();
    let levels_up = parts.iter().take_while(|part| **part == Component::ParentDir).count();
    let rest_only_descends = parts[levels_up..].iter().all(|part| matches!(part, Component::Normal(_)));
    (levels_up <= depth && rest_only_descends).then_some(target)
}

#[cfg(unix)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// This fails for a user who lacks the privilege to create symbolic links.
#[cfg(windows)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    let target: PathBuf = target.components().collect();
    if link.with_file_name(&target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

/// Returns `path` without its `.` components, if it is relative, has no `..`, and is `root` or under it.
fn path_under_root(root: &str, path: &Path) -> Option<PathBuf> {
    let mut normalized = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::Normal(_) => normalized.push(part),
            _ => return None,
        }
    }
    normalized.starts_with(root).then_some(normalized)
}

/// Packs `source` as `name`. A link inside a folder stays a link, so that nothing outside that folder is sent.
pub fn pack(source: &Path, name: &OsStr, archive: File) -> io::Result<File> {
    let mut builder = Builder::new(archive);
    builder.sparse(false);
    if source.is_dir() {
        builder.follow_symlinks(false);
        builder.append_dir_all(name, source.canonicalize()?)?;
    } else {
        builder.append_path_with_name(source, name)?;
    }
    builder.into_inner()
}

#[cfg(test)]
mod tests {
    use std::io::Seek;

    use tar::Header;

    use super::*;

    #[test]
    fn a_link_is_kept_only_if_it_stays_within_the_copy() {
        for (name, target, expected) in [
            ("data/loop", ".", Some(".")),
            ("data/key", "..data/key", Some("..data/key")),
            ("data/deep/up", "..", Some("..")),
            ("data/deep/absolute", "/srv/data/file", Some("../file")),
            ("data/absolute", "/srv/data", Some(".")),
            ("data/up", "..", None),
            ("data/through", "loop/..", None),
            ("data/absolute", "/srv/data/../other", None),
            ("data/absolute", "/srv/database", None),
        ] {
            let found = link_target_within_root(Path::new(name), Path::new(target), Path::new("/srv/data"));
            assert_eq!(found.as_deref(), expected.map(Path::new), "{name} -> {target}");
        }
    }

    #[test]
    fn no_entry_lands_outside_the_folder() {
        let top = tempfile::tempdir().unwrap();
        let mut builder = Builder::new(tempfile::tempfile().unwrap());
        let folder = top.path().join("chosen");
        let secret = top.path().join("secret");
        fs::write(&secret, "mine").unwrap();
        for (kind, path, link) in [
            (EntryType::Regular, "./data/kept", ""),
            (EntryType::Link, "./data/twin", "./data/kept"),
            (EntryType::Regular, "../secret", ""),
            (EntryType::Regular, "data/../../secret", ""),
            (EntryType::Regular, secret.to_str().unwrap(), ""),
            (EntryType::Regular, "beside", ""),
            (EntryType::Link, "data/stolen", "../secret"),
            (EntryType::Symlink, "data/door", "../.."),
            (EntryType::Regular, "data/door/secret", ""),
        ] {
            let mut header = Header::new_old();
            let content: &[u8] = if link.is_empty() { b"theirs" } else { b"" };
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.as_old_mut().linkname[..link.len()].copy_from_slice(link.as_bytes());
            header.set_entry_type(kind);
            header.set_mode(0o644);
            header.set_size(content.len() as u64);
            header.set_cksum();
            builder.append(&header, content).unwrap();
        }
        let mut archive = builder.into_inner().unwrap();
        archive.rewind().unwrap();
        assert_eq!(unpack(archive, "data", Path::new("/data"), &folder).unwrap().skipped.len(), 6);
        let read = |path: &str| fs::read_to_string(top.path().join(path)).unwrap();
        assert_eq!(
            [read("secret"), read("chosen/data/twin"), read("chosen/data/door/secret")],
            ["mine", "theirs", "theirs"]
        );
        assert_eq!(fs::read_dir(top.path()).unwrap().count(), 2);
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    }
}
