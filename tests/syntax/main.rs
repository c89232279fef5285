//! Compares the parser with recordings of CPython. README.md says how to make them.

#![allow(clippy::unwrap_used)]

mod outline;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use serde::Deserialize;
use trainlint_analysis::python::syntax::{self, SyntaxError};
use trainlint_analysis::source::Source;

#[derive(Deserialize)]
struct Recording {
    /// `snippet`, `mutation` or a path.
    origin: String,
    code: String,
    /// What Python 3.13 raises, if the older ones refuse the code too.
    error: Option<Raised>,
    /// The tree of Python 3.13, if it accepts the code.
    nodes: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Raised {
    class: String,
    message: String,
    line: u32,
    column: u32,
}

impl Recording {
    fn source(&self) -> Arc<Source> {
        Arc::new(Source::decode(Path::new("/a.py"), self.code.clone().into()).unwrap())
    }

    fn first_error(&self) -> Option<SyntaxError> {
        syntax::validate(self.source().text()).into_iter().next()
    }
}

fn recordings() -> Vec<Recording> {
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/syntax/recorded.jsonl");
    let text = fs::read_to_string(env::var_os("RECORDING").map_or(committed, PathBuf::from)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Fails, showing each difference, if more than `tolerated` of the `recordings` have one.
fn compare(recordings: &[Recording], tolerated: usize, difference: fn(&Recording) -> Option<String>) {
    let describe = |recording: &Recording| {
        let shown = if recording.origin.ends_with(".py") { &recording.origin } else { &recording.code };
        Some(format!("{shown:?}\n    {}", difference(recording)?))
    };
    let differences: Vec<_> = recordings.iter().filter_map(describe).collect();
    let (count, total) = (differences.len(), recordings.len());
    assert!(count <= tolerated, "\n{}\n{count} of {total} differ", differences.join("\n"));
}

#[test]
fn valid_code_has_no_error() {
    let valid: Vec<_> = recordings().into_iter().filter(|it| it.error.is_none()).collect();
    assert!(!valid.is_empty());
    compare(&valid, 0, |recording| {
        let error = recording.first_error()?;
        Some(format!("line {}: {error}", recording.source().position(error.range.start()).line))
    });
}

#[test]
fn valid_code_has_the_tree_of_cpython() {
    let valid: Vec<_> = recordings().into_iter().filter(|it| it.nodes.is_some()).collect();
    compare(&valid, 0, |recording| {
        let mut theirs: Vec<_> = recording.nodes.as_ref()?.split('\n').filter(|it| !it.is_empty()).collect();
        let mut ours = match syntax::parse(recording.source()) {
            Ok(tree) => outline::nodes(&tree),
            Err(reason) => return Some(reason.to_string()),
        };
        ours.sort_unstable();
        theirs.sort_unstable();
        if ours == theirs {
            return None;
        }
        let (ours, theirs) =
            (BTreeSet::from_iter(ours.iter().map(String::as_str)), BTreeSet::from_iter(theirs));
        let [extra, missing] = [ours.difference(&theirs), theirs.difference(&ours)]
            .map(|nodes| nodes.take(3).collect::<Vec<_>>());
        Some(format!("we have {extra:?}, and CPython {missing:?}"))
    });
}

/// The written snippets and files, and the random mutations.
fn invalid_recordings() -> (Vec<Recording>, Vec<Recording>) {
    recordings().into_iter().filter(|it| it.error.is_some()).partition(|it| it.origin != "mutation")
}

/// Mutations also meet the rare errors that we do not look for, such as an unknown name in `\N{...}`.
#[test]
fn invalid_code_has_an_error() {
    let missed = |recording: &Recording| match recording.first_error() {
        Some(_) => None,
        None => Some(format!("{:?}", recording.error)),
    };
    let (written, mutations) = invalid_recordings();
    compare(&written, 0, missed);
    compare(&mutations, mutations.len() / 200, missed);
}

/// CPython words some rare errors by how far it got in a second parse, which backtracks. Random damage meets
/// those, so a few of the mutations may differ.
#[test]
fn the_error_has_the_words_and_place_of_cpython() {
    let (written, mutations) = invalid_recordings();
    compare(&written, 0, other_wording);
    compare(&mutations, mutations.len() / 10, other_wording);
}

/// Our range may be wider than the column that CPython names, and an indent has no column of its own.
fn other_wording(recording: &Recording) -> Option<String> {
    let (ours, theirs) = (recording.first_error()?, recording.error.as_ref()?);
    let [start, end] = [ours.range.start(), ours.range.end()].map(|at| recording.source().position(at));
    let is_in_place = if theirs.class == "SyntaxError" {
        ((start.line, start.column)..=(end.line, end.column)).contains(&(theirs.line, theirs.column))
    } else {
        start.line == theirs.line
    };
    if is_in_place && ours.class == theirs.class && ours.message == theirs.message {
        return None;
    }
    let Raised { class, message, line, column } = theirs;
    Some(format!("{}:{} {ours}\n    {line}:{column} {class}: {message} (CPython)", start.line, start.column))
}
