//! The rows of a CSV file.

use std::io;
use std::path::Path;

use crate::file;

/// A cell takes some ten times its size in memory once it is a Python value.
const MAX_CELLS: usize = 2_000_000;

/// The rows of a file in UTF-8, without its blank lines and its byte order mark.
pub fn read_rows(path: &Path) -> io::Result<Vec<Vec<String>>> {
    let bytes = file::read(path)?;
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(&*bytes);
    if memchr::memchr2_iter(b',', b'\n', &bytes).count() > MAX_CELLS {
        return Err(file::unsupported(format!("it has more than the limit of {MAX_CELLS} cells")));
    }
    let rows = reader.records().map(|row| Ok(row?.iter().map(str::to_owned).collect()));
    rows.collect::<csv::Result<_>>().map_err(file::unsupported)
}
