//! Tells which findings in different files have one cause.

use std::path::{Path, PathBuf};

use trainlint_analysis::TextRange;

use crate::Finding;

/// Findings of one project with equal causes are one mistake, seen from each of the files that it breaks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    rule: &'static str,
    message: String,
    evidence: Vec<(PathBuf, TextRange)>,
}

impl Cause {
    /// Whether all of its evidence is in this file, whose finding is then the one to keep.
    pub fn lies_in(&self, file: &Path) -> bool {
        !self.evidence.is_empty() && self.evidence.iter().all(|(path, _)| path == file)
    }
}

impl Finding {
    /// `None` if the mistake lies wholly in the finding's own file, and no other file shows it.
    ///
    /// What is missing, such as a base, has no place to point at, so there the message names the cause.
    /// Any other mistake in a config is known by its message and by the values in other files that it rests on.
    pub fn cause(&self) -> Option<Cause> {
        self.rule.config?;
        let mut cause = Cause { rule: self.rule.name, message: self.message.clone(), evidence: Vec::new() };
        if self.rule.names_cause {
            return Some(cause);
        }
        let evidence = self.related.iter().map(|related| &related.location);
        let elsewhere = evidence.filter(|location| location.path() != self.location.path());
        cause.evidence.extend(elsewhere.map(|location| (location.path().to_owned(), location.range)));
        if self.rule.is_shown_in_heirs {
            cause.message.clear();
            if cause.evidence.is_empty() {
                cause.evidence.push((self.location.path().to_owned(), self.location.range));
            }
        }
        if cause.evidence.is_empty() { None } else { Some(cause) }
    }
}
