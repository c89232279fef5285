//! Tells which findings in different files have one cause.

use std::path::PathBuf;

use trainlint_analysis::TextRange;
use trainlint_analysis::source::Location;

use crate::Finding;

/// How a message starts that shows a base's mistake in one of its heirs.
pub(crate) const IN_BASE: &str = "The base";

/// Findings of one project with equal causes are one mistake, seen from each of the files that it breaks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    rule: &'static str,
    message: String,
    evidence: Vec<(PathBuf, TextRange)>,
}

impl Cause {
    /// Whether `finding` stands where the user must edit, and so is the one to keep.
    pub fn is_shown_best_by(&self, finding: &Finding) -> bool {
        if finding.rule.is_shown_in_heirs {
            return !finding.message.starts_with(IN_BASE);
        }
        !self.evidence.is_empty() && self.evidence.iter().all(|(path, _)| path == finding.location.path())
    }
}

impl Finding {
    /// `None` if the mistake lies wholly in the finding's own file, and no other file shows it.
    ///
    /// What is missing, such as a base, has no place to point at, so there the message names the cause.
    /// Any other mistake in a config is known by its message and by the values in other files that it rests on.
    pub fn cause(&self) -> Option<Cause> {
        if self.rule.config.is_none() {
            return self.cause_in_code();
        }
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

    /// A mistake in code is known by the line that its rule blames, or else by the edit that cures it.
    fn cause_in_code(&self) -> Option<Cause> {
        self.rule.code?;
        let place = |location: &Location| (location.path().to_owned(), location.range);
        let (message, evidence) = match self.rule.blaming_note {
            Some(note) => {
                let blamed = self.related.iter().find(|related| related.message == note);
                (String::new(), vec![place(blamed.map_or(&self.location, |it| &it.location))])
            }
            None => {
                let edits = &self.preferred_fix()?.edits;
                let text = edits.iter().map(|edit| edit.text.as_str()).collect();
                (text, edits.iter().map(|edit| place(&edit.location)).collect())
            }
        };
        Some(Cause { rule: self.rule.name, message, evidence })
    }
}
