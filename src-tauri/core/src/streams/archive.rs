//! The tar archives that a copy travels in.
//!
//! What comes from a container is unpacked into a new folder, as plain files and folders alone. With
//! no link there, and no path that climbs, nothing can land outside it.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io,
    path::{Component, Path, PathBuf},
};

use tar::{Archive, Builder, EntryType};

/// Returns how many entries were left out: links, devices, and whatever is not `root` or under it.
pub fn unpack(archive: File, root: &str, folder: &Path) -> io::Result<usize> {
    let mut skipped = 0;
    for entry in Archive::new(archive).entries()? {
        let mut entry = entry?;
        let Some(path) = under(root, &entry.path()?).map(|path| folder.join(path)) else {
            skipped += 1;
            continue;
        };
        let linked = entry.link_name()?.and_then(|name| under(root, &name)).map(|name| folder.join(name));
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        match (entry.header().entry_type(), linked) {
            (EntryType::Directory, _) => fs::create_dir_all(path)?,
            (EntryType::Regular | EntryType::GNUSparse, _) => {
                entry.unpack(path)?;
            }
            // A file that occurs twice is sent once.
            (EntryType::Link, Some(first)) if first.is_file() && first != path => {
                fs::copy(first, path)?;
            }
            _ => skipped += 1,
        }
    }
    Ok(skipped)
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
        assert_eq!(unpack(archive, "data", &folder).unwrap(), 6);
        let read = |path: &str| fs::read_to_string(top.path().join(path)).unwrap();
        assert_eq!(
            [read("secret"), read("chosen/data/twin"), read("chosen/data/door/secret")],
            ["mine", "theirs", "theirs"]
        );
        assert_eq!((fs::read_dir(top.path()).unwrap().count(), fs::read_dir(folder).unwrap().count()), (2, 1));
    }
}
