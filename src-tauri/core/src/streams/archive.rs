//! The tar archives that a copy travels in.
//!
//! What comes from a container is unpacked into a new folder. No path may climb, and links are made
//! last, so nothing can land outside it. A link is made only if it stays within the copy.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io,
    path::{Component, Path, PathBuf},
};

use tar::{Archive, Builder, EntryType};

#[derive(Default)]
pub struct Unpacked {
    /// Whether the root itself is a symbolic link. It is not made.
    pub is_link: bool,
    /// Devices, links that lead out of the copy, and whatever is not the root or under it.
    pub left_out: Vec<PathBuf>,
}

/// Unpacks `root` into `folder`. `origin` is where the root is in the container.
pub fn unpack(archive: File, root: &str, origin: &Path, folder: &Path) -> io::Result<Unpacked> {
    let mut unpacked = Unpacked::default();
    let mut links = Vec::new();
    for entry in Archive::new(archive).entries()? {
        let mut entry = entry?;
        let Some(name) = under(root, &entry.path()?) else {
            unpacked.left_out.push(entry.path()?.into_owned());
            continue;
        };
        let path = folder.join(&name);
        let target = entry.link_name()?.unwrap_or_default().into_owned();
        let first = under(root, &target).map(|first| folder.join(first));
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        match (entry.header().entry_type(), first) {
            (EntryType::Directory, _) => fs::create_dir_all(path)?,
            (EntryType::Regular | EntryType::GNUSparse, _) => {
                entry.unpack(path)?;
            }
            // A file that occurs twice is sent once.
            (EntryType::Link, Some(first)) if first.is_file() && first != path => {
                fs::copy(first, path)?;
            }
            (EntryType::Symlink, _) if name == Path::new(root) => unpacked.is_link = true,
            (EntryType::Symlink, _) => links.push((name, target)),
            _ => unpacked.left_out.push(name),
        }
    }
    for (name, target) in links {
        let made = target_within(&name, &target, origin).map(|target| symlink(&target, &folder.join(&name)));
        if !matches!(made, Some(Ok(()))) {
            unpacked.left_out.push(name);
        }
    }
    Ok(unpacked)
}

/// The relative target for the link `name`, if it stays under the root.
///
/// `..` is allowed only at the start of the target. Later it could follow another link, and lead out of the root.
fn target_within(name: &Path, target: &Path, origin: &Path) -> Option<PathBuf> {
    let depth = name.components().count().checked_sub(2)?;
    let target = match target.strip_prefix(origin) {
        Ok(rest) if origin.has_root() => {
            PathBuf::from(if depth == 0 { "./".into() } else { "../".repeat(depth) }).join(rest)
        }
        _ => target.to_owned(),
    };
    let parts: Vec<_> = target.components().filter(|part| *part != Component::CurDir).collect();
    let climbs = parts.iter().take_while(|part| **part == Component::ParentDir).count();
    let descends = parts[climbs..].iter().all(|part| matches!(part, Component::Normal(_)));
    (climbs <= depth && descends).then_some(target)
}

#[cfg(unix)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// It fails for a user who lacks the privilege.
#[cfg(windows)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    let target: PathBuf = target.components().collect();
    if link.with_file_name(&target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

fn under(root: &str, path: &Path) -> Option<PathBuf> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let path: PathBuf =
        parts.map(|part| matches!(part, Component::Normal(_)).then_some(part)).collect::<Option<_>>()?;
    path.starts_with(root).then_some(path)
}

/// A link inside a folder stays a link, so that nothing beyond that folder is sent.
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
            let found = target_within(Path::new(name), Path::new(target), Path::new("/srv/data"));
            assert_eq!(found.as_deref(), expected.map(Path::new), "{name} -> {target}");
        }
    }

    #[test]
    fn no_entry_lands_outside_the_folder() {
        let (top, mut builder) = (tempfile::tempdir().unwrap(), Builder::new(tempfile::tempfile().unwrap()));
        let (folder, secret) = (top.path().join("chosen"), top.path().join("secret"));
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
            let (mut header, content) = (Header::new_old(), if link.is_empty() { &b"theirs"[..] } else { b"" });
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
        assert_eq!(unpack(archive, "data", Path::new("/data"), &folder).unwrap().left_out.len(), 6);
        let read = |path: &str| fs::read_to_string(top.path().join(path)).unwrap();
        assert_eq!(
            [read("secret"), read("chosen/data/twin"), read("chosen/data/door/secret")],
            ["mine", "theirs", "theirs"]
        );
        assert_eq!((fs::read_dir(top.path()).unwrap().count(), fs::read_dir(folder).unwrap().count()), (2, 1));
    }
}
