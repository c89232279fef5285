//! Opening a file without hanging on it, or running out of memory.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// The largest file that is read whole. Notebooks hold their images, so it is far above the limit on text.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// What a clone has in place of a large file until `git lfs pull`.
pub(crate) const LFS_POINTER_START: &[u8] = b"version https://git-lfs";

/// Opens a regular file. Opening a FIFO would wait for a writer, and a device may never end.
pub fn open(path: &Path) -> io::Result<File> {
    length(path)?;
    File::open(path)
}

/// Reads a regular file. One that is too long fails with [`io::ErrorKind::FileTooLarge`].
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    if length(path)? > MAX_FILE_BYTES {
        let message = format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    fs::read(path)
}

/// Reads a regular file as UTF-8, without a byte order mark. Other bytes become replacement characters.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&read(path)?).trim_start_matches('\u{feff}').to_owned())
}

/// The error for a file that the library of its format would refuse too.
pub(crate) fn damaged(reason: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.to_string())
}

/// The error for a file that may be sound, but is past a limit or of a kind that is not read.
pub(crate) fn unsupported(reason: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, reason.to_string())
}

fn length(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(metadata.len())
}
