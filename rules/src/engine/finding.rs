//! What a rule reports.

use serde::{Deserialize, Serialize};
use trainlint_analysis::TextRange;
use trainlint_analysis::source::Location;

use crate::engine::rule::Rule;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A risky pattern that may be deliberate.
    Info,
    /// There is evidence of a mistake.
    Warning,
    /// The run will crash, or train on wrong labels.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// One line of English, with code in backticks.
    pub message: String,
    /// Always in the file that was checked.
    pub location: Location,
    /// The evidence, which may be in other files.
    pub related: Vec<Related>,
    /// The preferred fix comes first.
    pub fixes: Vec<Fix>,
    /// The run goes on without an error, so the crashes of its rule do not apply to it.
    pub is_silent: bool,
}

impl Finding {
    pub fn new(rule: &'static Rule, location: Location, message: impl Into<String>) -> Self {
        let (related, fixes) = (Vec::new(), Vec::new());
        Self {
            rule,
            severity: rule.severity,
            message: message.into(),
            location,
            related,
            fixes,
            is_silent: false,
        }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Adds a piece of evidence, unless that place is already shown.
    pub fn with_related(mut self, location: Location, message: impl Into<String>) -> Self {
        if location != self.location && self.related.iter().all(|related| related.location != location) {
            self.related.push(Related { location, message: message.into() });
        }
        self
    }

    /// A fix that would drop a comment is not safe, whatever its rule says.
    pub fn with_fix(mut self, fix: impl Into<Option<Fix>>) -> Self {
        self.fixes.extend(fix.into().map(|fix| Fix { safe: fix.safe && fix.keeps_comments(), ..fix }));
        self
    }

    /// Its own place, and those of its evidence.
    pub(crate) fn places(&self) -> impl Iterator<Item = &Location> {
        std::iter::once(&self.location).chain(self.related.iter().map(|related| &related.location))
    }

    pub fn preferred_fix(&self) -> Option<&Fix> {
        self.fixes.first()
    }

    /// The preferred fix, if it may be applied without asking.
    pub fn safe_fix(&self) -> Option<&Fix> {
        self.preferred_fix().filter(|fix| fix.safe)
    }
}

#[derive(Clone, Debug)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    /// It keeps every comment, and changes nothing that a running program computes: it cures a certain crash
    /// in the one evident way, or it has no effect on results.
    pub safe: bool,
    /// They do not overlap, and may be in another file than the finding.
    pub edits: Vec<Edit>,
}

impl Fix {
    pub fn new(title: impl Into<String>, safe: bool, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { title: title.into(), safe, edits: edits.into_iter().collect() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub location: Location,
    /// Its lines end in `\n`. [`Edit::fitted`] converts them to the file's own.
    pub text: String,
}

impl Edit {
    pub fn replace(location: Location, text: impl Into<String>) -> Self {
        Self { location, text: text.into() }
    }

    pub fn delete(location: Location) -> Self {
        Self::replace(location, "")
    }

    pub fn before(location: Location, text: impl Into<String>) -> Self {
        Self::replace(Location { range: TextRange::empty(location.range.start()), ..location }, text)
    }

    pub fn after(location: Location, text: impl Into<String>) -> Self {
        Self::replace(Location { range: TextRange::empty(location.range.end()), ..location }, text)
    }

    /// The edit as its file takes it: with the file's own line ends, and within one cell of a notebook.
    pub fn fitted(&self) -> Self {
        let fitted = self.location.source.fit(self.location.range, &self.text);
        Self::replace(Location::new(&self.location.source, fitted.range), fitted.text)
    }
}
