//! Why mmengine and mmcv would refuse a file before they run any of it.
//!
//! Both open a config as UTF-8, whatever its coding line says, and hand Python the text. So a byte order
//! mark, which Python skips in a module, is a character of the code.

use std::sync::Arc;

use super::is_data_file;
use crate::config::{Problem, locate};
use crate::python::syntax;
use crate::source::{FileEncoding, Location, Source};

const SAVED_AS_UTF8: &str = Problem::SAVED_AS_UTF8;

/// `saved` is the encoding of the file on disk.
pub(super) fn problems(source: &Arc<Source>, saved: FileEncoding) -> Vec<Problem> {
    let mut problems = Vec::from_iter(of_encoding(source, saved));
    if !is_data_file(source.path())
        && let Some(error) = syntax::validate(source.text()).into_iter().next()
    {
        problems.push(Problem::raises(Location::new(source, error.range), error.class, error.message));
    }
    problems
}

/// mmcv goes on to import a copy of the file, and Python then does obey the coding line.
pub(super) fn of_coding_line(source: &Arc<Source>) -> Option<Problem> {
    let name = source.outdated_coding_line().filter(|_| !is_data_file(source.path()))?;
    let message = format!("the coding line names {}, and {SAVED_AS_UTF8}", &source.text()[name]);
    Some(Problem::raises(Location::new(source, name), "SyntaxError", message))
}

fn of_encoding(source: &Arc<Source>, saved: FileEncoding) -> Option<Problem> {
    if saved.is_plain() {
        return None;
    }
    let first_line = locate(source, 0..source.text().lines().next().map_or(0, str::len));
    if !saved.is_utf8() {
        let verb = if saved.is_guessed() { "seems to be" } else { "is" };
        let message = format!("the file {verb} {}, and {SAVED_AS_UTF8}", saved.name());
        return Some(Problem::raises(first_line, "UnicodeDecodeError", message));
    }
    let class = match source.path().extension()?.to_str()? {
        // The YAML reader skips the mark.
        "yaml" | "yml" => return None,
        "json" => "JSONDecodeError",
        _ => "SyntaxError",
    };
    let message = format!("the file starts with a byte order mark (U+FEFF), and {SAVED_AS_UTF8} without one");
    Some(Problem::raises(first_line, class, message))
}
