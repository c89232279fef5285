//! Follows the runs of one command, and judges them.

mod annotations;
mod findings;
mod from_files;
mod stages;
mod summaries;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use trainlint_analysis::run::{self, Command, Gap, Launch, Setting, Trace, Typed};
use trainlint_analysis::source::Location;
use trainlint_analysis::workspace::{Reader, Workspace};

pub use self::stages::{StageReport, Status};
pub use self::summaries::Model;
pub use crate::engine::run::RunFinding;
use crate::settings::{Overrides, Settings, SettingsError};

#[derive(Clone, Default)]
pub struct Options {
    /// Data and checkpoints are taken to be there, with unknown contents.
    pub no_data: bool,
    pub overrides: Overrides,
    /// The environment variables that the command inherits.
    pub variables: Vec<(String, String)>,
    /// Is told how many data files have been read.
    pub progress: Option<Arc<dyn Fn(usize) + Send + Sync>>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// Those that would stop the run come first.
    pub findings: Vec<RunFinding>,
    /// One for each stage, in order.
    pub stages: Vec<StageReport>,
    pub models: Vec<Model>,
    /// The settings of the script that is started.
    pub settings: Arc<Settings>,
}

#[derive(Debug)]
pub enum Refusal {
    Settings(SettingsError),
    /// A script that the command names, and the place that names it.
    MissingScript(PathBuf, Option<Location>),
    /// The command starts no Python, for this reason if there is one.
    NothingToFollow(Option<Gap>),
}

impl From<SettingsError> for Refusal {
    fn from(error: SettingsError) -> Self {
        Self::Settings(error)
    }
}

/// A command and what has been worked out from it.
struct Subject<'a> {
    reader: &'a Reader<'a>,
    folder: &'a Path,
    command: &'a Command,
    /// The starts of Python that were followed, which end with the first that crashes.
    runs: Vec<(&'a Launch, &'a Trace)>,
    settings: &'a Settings,
    options: &'a Options,
}

/// Checks the command as if it were typed in the absolute `folder`.
pub fn check_run(
    workspace: &Workspace,
    folder: &Path,
    typed: &Typed,
    options: &Options,
) -> Result<Report, Refusal> {
    let settings_at = |path: &Path| options.overrides.settings_for(&workspace.reader(), path);
    let of_folder = settings_at(&folder.join("train.py"))?;
    let setting = Setting { folder, variables: &options.variables, package_paths: &of_folder.package_paths };
    let mut command = Command::read(&workspace.reader(), setting, typed);

    // What a launcher passes on depends on the version in the command's own environment.
    let own_workspace = command.python.as_deref().and_then(|python| workspace.preferring(python));
    let workspace = own_workspace.as_ref().unwrap_or(workspace);
    let reader = workspace.reader();
    if own_workspace.is_some() {
        command = Command::read(&reader, setting, typed);
    }
    if let Some((path, named_at)) = command.missing {
        return Err(Refusal::MissingScript(path, named_at));
    }
    let settings = match command.launches.iter().find(|launch| !launch.is_chore()) {
        Some(launch) => settings_at(&launch.script())?,
        None if command.passes_over_runs => Arc::clone(&of_folder),
        None => return Err(Refusal::NothingToFollow(command.gaps.pop())),
    };

    let traces = follow(workspace, &command.launches, &settings, options);
    let is_shown = |(launch, trace): &(&Launch, &Trace)| !launch.is_chore() || !trace.is_complete;
    let runs = command.launches.iter().zip(&traces).filter(is_shown).collect();
    let subject = Subject { reader: &reader, folder, command: &command, runs, settings: &settings, options };
    Ok(Report {
        findings: findings::of(&subject)?,
        stages: stages::of(&subject),
        models: subject.runs.iter().flat_map(|(_, trace)| summaries::models(trace)).collect(),
        settings,
    })
}

/// Chores after the last run change nothing that is checked.
fn follow(workspace: &Workspace, launches: &[Launch], settings: &Settings, options: &Options) -> Vec<Trace> {
    let Some(last) = launches.iter().rposition(|launch| !launch.is_chore()) else { return Vec::new() };
    let options = run::Options {
        no_data: options.no_data,
        package_paths: settings.package_paths.clone(),
        progress: options.progress.clone(),
        ..run::Options::default()
    };
    run::follow(workspace, &launches[..=last], &options)
}
