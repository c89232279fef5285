//! One unchanging state of the open documents and the disk, which any thread can analyse.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp::lsp_types::Range;
use trainlint_analysis::cache_key;
use trainlint_analysis::workspace::{Reader, Workspace};
use trainlint_rules::settings::{self, Settings, SettingsError};
use trainlint_rules::{Finding, check_file};

use super::documents::{Document, Documents};
use super::options::Options;
use super::python::Python;

pub struct Snapshot {
    pub options: Arc<Options>,
    pub documents: Arc<Documents>,
    pub python: Python,
    pub workspace: Arc<Workspace>,
    pub scans: Arc<Scans>,
}

/// What the last scan of each config's masks found.
pub type Scans = BTreeMap<PathBuf, Vec<Finding>>;

/// What checking one file came to.
pub struct Checked {
    pub findings: Vec<Finding>,
    /// Why the file was checked with the default settings instead of its own.
    pub bad_settings: Option<SettingsError>,
}

impl Snapshot {
    pub fn checked(&self, path: &Path) -> Arc<Checked> {
        checked(&self.workspace.reader(), path)
    }

    /// For a command that reads a whole folder, so that thousands of trees do not outlive it.
    pub fn scratch_workspace(&self) -> Workspace {
        self.workspace.afresh()
    }

    /// Those of the rules, and those of a scan of the masks for as long as the config reads as it did then.
    pub fn findings(&self, path: &Path) -> Vec<Finding> {
        let scanned = self.scans.get(path).into_iter().flatten().filter(|finding| {
            let now = self.workspace.reader().source(path);
            now.is_ok_and(|now| now.text() == finding.location.source.text())
        });
        self.checked(path).findings.iter().chain(scanned).cloned().collect()
    }

    /// The findings in a Python file or one cell, each with its range there.
    pub fn findings_in(&self, document: &Document) -> Vec<(Range, Finding)> {
        let placed = |finding: Finding| {
            let place = self.location(&finding.location).filter(|place| place.uri == document.uri)?;
            Some((place.range, finding))
        };
        self.findings(&document.path).into_iter().filter_map(placed).collect()
    }
}

cache_key!(CheckOf(PathBuf) -> Arc<Checked>);

/// The result is kept until something that it read changes, so a hover or a fix costs no second check.
pub fn checked(reader: &Reader, path: &Path) -> Arc<Checked> {
    reader.memo(CheckOf(path.to_owned()), |reader| {
        let settings = settings_or_default(reader, path);
        let findings =
            if settings.is_excluded(path) { Vec::new() } else { check_file(reader, path, &settings) };
        Arc::new(Checked { findings, bad_settings: settings::for_file(reader, path).err() })
    })
}

pub fn settings_or_default(reader: &Reader, path: &Path) -> Arc<Settings> {
    settings::for_file(reader, path).unwrap_or_default()
}
