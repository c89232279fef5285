//! What a project can configure: its settings file, and what the command line puts over it.

mod load;
mod options;
mod parsed;
mod selector;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use trainlint_analysis::source::Source;
use trainlint_analysis::workspace::Reader;

pub use self::load::{SettingsError, for_file};
pub use self::options::schema;
pub use self::selector::{Selector, rule_names};
pub use crate::engine::patterns::Pattern;
pub use crate::engine::settings::{Release, Run, Settings, WorkerLimits};
use crate::{Rule, Severity};

impl Default for Settings {
    fn default() -> Self {
        options::Options::default().into_settings(&Arc::new(Source::empty(Path::new(""))))
    }
}

/// What the command line puts over the settings files.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// The absolute path of the one settings file to use for every file.
    pub config: Option<PathBuf>,
    /// No settings file is read.
    pub isolated: bool,
    /// Replaces the settings' `select` and `ignore`.
    pub select: Option<Vec<&'static Rule>>,
    /// Run even if the settings leave them out.
    pub extend_select: Vec<&'static Rule>,
    /// Adds to the settings' `ignore`.
    pub ignore: Vec<&'static Rule>,
    pub fail_on: Option<Severity>,
    /// Adds to the settings' `exclude`. The patterns are relative to `working_folder`.
    pub exclude: Vec<Pattern>,
    pub working_folder: PathBuf,
    /// Exclusions hold for the paths that are named, too.
    pub force_exclude: bool,
}

impl Overrides {
    pub fn settings_for(&self, reader: &Reader, path: &Path) -> Result<Arc<Settings>, SettingsError> {
        let mut settings = match &self.config {
            Some(file) => load::named(reader, file)?,
            None if self.isolated => Arc::default(),
            None => for_file(reader, path)?,
        };
        if let Some(select) = &self.select {
            let settings = Arc::make_mut(&mut settings);
            (settings.select, settings.ignore) = (Some(select.clone()), Vec::new());
        }
        if !self.extend_select.is_empty() {
            let settings = Arc::make_mut(&mut settings);
            settings.ignore.retain(|rule| !self.extend_select.contains(rule));
            settings.select.iter_mut().for_each(|select| select.extend(&self.extend_select));
        }
        if !self.ignore.is_empty() {
            Arc::make_mut(&mut settings).ignore.extend(&self.ignore);
        }
        if let Some(fail_on) = self.fail_on {
            Arc::make_mut(&mut settings).fail_on = fail_on;
        }
        Ok(settings)
    }

    /// Whether `--force-exclude` leaves out this file, whose settings these are.
    pub fn forces_out(&self, path: &Path, settings: &Settings) -> bool {
        let is_excluded = || self.exclude.iter().any(|pattern| pattern.covers(&self.working_folder, path));
        self.force_exclude && (settings.is_excluded(path) || is_excluded())
    }

    pub fn excludes_entry(&self, path: &Path) -> bool {
        self.exclude.iter().any(|pattern| pattern.names(&self.working_folder, path))
    }
}
