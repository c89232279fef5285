//! The one way in which the command line writes a file, be it a fixed source or a report.
//!
//! A file is best replaced by renaming a finished copy over it, which no crash can leave half done. But the
//! copy is another file: it has none of the old one's other names, it needs only the folder's permission, and
//! only root can give it another owner. So the file itself is first opened for writing, which lets the system
//! judge the permission, and it is rewritten in place unless a copy can be just like it.

mod signals;

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Gives the file at the absolute `path` the `contents`, making it and its folder if need be.
/// If `expected` is given, a file that holds anything else is left alone.
pub fn write(path: &Path, contents: &[u8], expected: Option<&[u8]>) -> io::Result<()> {
    signals::deferred(|| match fs::canonicalize(path) {
        Ok(target) => rewrite(&target, contents, expected),
        Err(error) if error.kind() == io::ErrorKind::NotFound && expected.is_none() => create(path, contents),
        Err(error) => Err(error),
    })
}

fn create(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    // A link to a file that is yet to be made stays a link.
    if let Ok(target) = fs::read_link(path) {
        return create(&folder.join(target), contents);
    }
    fs::create_dir_all(folder)?;
    // Unlike a temporary file, it gets the usual permissions.
    rename_over(path, temporary().make_in(folder, |path| File::create_new(path))?, contents)
}

fn rewrite(path: &Path, contents: &[u8], expected: Option<&[u8]>) -> io::Result<()> {
    // The system would let root through.
    if fs::metadata(path)?.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut file = File::options().read(true).write(true).open(path)?;
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    // A file that was reached by two paths has been fixed through the first.
    if old == contents {
        return Ok(());
    }
    if expected.is_some_and(|expected| expected != old) {
        return Err(io::Error::other("it changed while it was being checked; run the command again"));
    }
    match faithful_copy(path, &file) {
        Some(copy) => rename_over(path, copy, contents),
        // The old contents fit where they were, so they can be put back on a full disk.
        None => overwrite(&mut file, contents).inspect_err(|_| drop(overwrite(&mut file, &old))),
    }
}

fn rename_over(path: &Path, mut copy: NamedTempFile, contents: &[u8]) -> io::Result<()> {
    copy.as_file_mut().write_all(contents)?;
    copy.as_file().sync_all()?;
    copy.persist(path)?;
    Ok(())
}

fn overwrite(file: &mut File, contents: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(contents)?;
    file.set_len(contents.len() as u64)?;
    file.sync_all()
}

fn temporary() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".trainlint-");
    builder
}

/// An empty file beside `file` that could take its place unnoticed.
#[cfg(unix)]
fn faithful_copy(path: &Path, file: &File) -> Option<NamedTempFile> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let metadata = file.metadata().ok()?;
    let copy = temporary().tempfile_in(path.parent()?).ok()?;
    // Access lists are among the extended attributes, and a new file may get some from its folder.
    let has_attributes = |file: &File| xattr::FileExt::list_xattr(file).is_ok_and(|it| it.count() > 0);
    // A container may have one file mounted from elsewhere.
    let is_mounted = copy.as_file().metadata().ok()?.dev() != metadata.dev();
    if metadata.nlink() > 1 || is_mounted || has_attributes(file) || has_attributes(copy.as_file()) {
        return None;
    }
    fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid())).ok()?;
    copy.as_file().set_permissions(metadata.permissions()).ok()?;
    Some(copy)
}

/// The standard library shows neither a file's other names nor its access list there.
#[cfg(not(unix))]
fn faithful_copy(_: &Path, _: &File) -> Option<NamedTempFile> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.py");
        fs::write(&path, "edited").unwrap();
        assert!(write(&path, b"fixed", Some(b"read")).unwrap_err().to_string().contains("changed while"));
        assert_eq!(fs::read(&path).unwrap(), b"edited");

        fs::remove_file(&path).unwrap();
        assert!(write(&path, b"fixed", Some(b"read")).is_err() && !path.exists());
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn extended_attributes_survive() {
        let file = NamedTempFile::new().unwrap();
        // Not every file system has them, and there they are absent before and after.
        let _ = xattr::set(file.path(), "user.origin", b"lab");
        let before = xattr::get(file.path(), "user.origin").ok();
        write(file.path(), b"fixed", Some(b"")).unwrap();
        assert_eq!(fs::read(file.path()).unwrap(), b"fixed");
        assert_eq!(xattr::get(file.path(), "user.origin").ok(), before);
    }
}
