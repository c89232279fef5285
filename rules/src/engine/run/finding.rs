//! A finding of a run, and how the origins of values become its evidence.

use std::path::PathBuf;

use trainlint_analysis::run::{Fact, Origin, Stage};
use trainlint_analysis::source::Location;

use crate::{Finding, Fix, Severity};

/// A number that has been through much arithmetic has many origins, of which the first tell most.
const PLACES_OF_A_VALUE: usize = 2;
const CALLS: usize = 2;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunFinding {
    pub finding: Finding,
    pub stage: Stage,
    /// Every data file concerned.
    pub paths: Vec<PathBuf>,
    /// The words of the typed command that it rests on, which no file holds.
    pub arguments: Vec<String>,
    /// It is the exception that ends the run.
    pub stops_run: bool,
}

impl RunFinding {
    pub(crate) fn new(finding: Finding, stage: Stage) -> Self {
        Self { finding, stage, paths: Vec::new(), arguments: Vec::new(), stops_run: false }
    }

    /// Moves the finding to where the value was written, if it was, and keeps the old place as evidence with `note`.
    pub(crate) fn placed_at(mut self, value: &Fact, note: impl Into<String>) -> Self {
        let Some(written) = value.locations().next() else { return self };
        let old = std::mem::replace(&mut self.finding.location, written.clone());
        self.finding.related.retain(|related| related.location != *written);
        self.with_related(old, note)
    }

    /// Shows where the value came from: its first places with `note`, its data files and its words of the command.
    pub(crate) fn because(self, value: &Fact, note: impl Into<String>) -> Self {
        let note = note.into();
        let places = value.locations().take(PLACES_OF_A_VALUE);
        places.fold(self, |this, place| this.with_related(place.clone(), &note)).with_inputs(&value.origins)
    }

    /// Shows the user's calls that led to the innermost one of `stack`.
    pub(crate) fn called_from(self, stack: &[Location]) -> Self {
        let callers = stack.iter().skip(1).take(CALLS);
        callers.fold(self, |this, call| this.with_related(call.clone(), "called from here"))
    }

    /// Adds the data files and the words of the command among the origins.
    pub(crate) fn with_inputs(mut self, origins: &[Origin]) -> Self {
        for origin in origins {
            if let Origin::File(path) = origin {
                self.paths.push(path.clone());
            }
        }
        self.add_arguments(origins);
        self
    }

    pub(super) fn add_arguments(&mut self, origins: &[Origin]) {
        for origin in origins {
            if let Origin::Argument(word) = origin
                && !self.arguments.contains(word)
            {
                self.arguments.push(word.clone());
            }
        }
    }

    /// Adds the data files of a list of absolute paths.
    pub(crate) fn with_paths(mut self, paths: &Fact) -> Self {
        self.paths.extend(paths.items().iter().filter_map(Fact::as_str).map(PathBuf::from));
        self
    }

    pub(crate) fn with_related(self, location: Location, note: impl Into<String>) -> Self {
        Self { finding: self.finding.with_related(location, note), ..self }
    }

    pub(crate) fn with_place(self, place: Option<&Location>, note: impl Into<String>) -> Self {
        match place {
            Some(place) => self.with_related(place.clone(), note),
            None => self,
        }
    }

    /// Makes a note of what may be deliberate.
    pub(crate) fn info_if(self, may_be_deliberate: bool) -> Self {
        if may_be_deliberate { self.with_severity(Severity::Info) } else { self }
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { finding: self.finding.with_severity(severity), ..self }
    }

    pub(crate) fn with_fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { finding: self.finding.with_fix(fix), ..self }
    }
}
