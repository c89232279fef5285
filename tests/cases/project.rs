//! A project held in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use trainlint_analysis::workspace::{Files, Overlay, Reader, Workspace};
use trainlint_rules::fix::{self, Fixed, FixedFile};
use trainlint_rules::settings::Settings;
use trainlint_rules::{Finding, check_file, settings, suppress};

const ROOT: &str = if cfg!(windows) { r"C:\project" } else { "/project" };

#[derive(Clone)]
pub struct Project {
    pub files: Overlay,
    checked: Vec<PathBuf>,
}

impl Project {
    pub fn new(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Self {
        let mut project = Self { files: Overlay::default(), checked: Vec::new() };
        project.files.insert(absolute("pyproject.toml"), "");
        for (name, contents) in files {
            let path = absolute(name.as_ref());
            if path.extension().is_some_and(|extension| extension == "py" || extension == "ipynb") {
                project.checked.push(path.clone());
            }
            project.files.insert(path, contents);
        }
        project
    }

    pub fn check(&self) -> Vec<Finding> {
        let workspace = self.workspace();
        self.checked.iter().flat_map(|path| check(&workspace.reader(), path)).collect()
    }

    /// As [`Self::check`], with every file parsed and every rule run, whatever its text holds.
    pub fn check_unfiltered(&self) -> Vec<Finding> {
        let workspace = self.workspace();
        let check = |path: &PathBuf| {
            let reader = workspace.reader();
            let mut settings = Settings::clone(&settings::for_file(&reader, path).unwrap());
            settings.unfiltered = true;
            check_file(&reader, path, &settings)
        };
        self.checked.iter().flat_map(check).collect()
    }

    /// Applies every preferred fix, safe or not.
    pub fn fix_all(&self) -> Fixed {
        self.fix_all_of(|_| true)
    }

    pub fn fix_all_of(&self, is_chosen: fn(&Finding) -> bool) -> Fixed {
        fix::fix_all(&self.workspace(), &self.checked, check, |finding| {
            if is_chosen(finding) { finding.preferred_fix() } else { None }
        })
    }

    /// As `--add-ignore`.
    pub fn ignore_all(&self) -> Fixed {
        let check = |reader: &Reader, path: &Path| suppress::with_ignores_as_fixes(check(reader, path));
        fix::fix_all(&self.workspace(), &self.checked, check, Finding::preferred_fix)
    }

    pub fn with(&self, changed: &[FixedFile]) -> Self {
        let mut project = self.clone();
        for file in changed {
            project.files.insert(&file.path, &file.after);
        }
        project
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.files.read(&absolute(name)).unwrap_or_default()).into_owned()
    }

    pub fn workspace(&self) -> Workspace {
        Workspace::new(Arc::new(self.files.clone()))
    }
}

fn check(reader: &Reader, path: &Path) -> Vec<Finding> {
    check_file(reader, path, &settings::for_file(reader, path).unwrap_or_else(|error| panic!("{error}")))
}

pub fn absolute(name: &str) -> PathBuf {
    name.split('/').fold(PathBuf::from(ROOT), |path, part| path.join(part))
}

/// The path from the project's folder, be that in memory or on disk.
pub fn name_of(path: &Path) -> String {
    let is_root = |folder: &&Path| folder.file_name() == Path::new(ROOT).file_name();
    path.strip_prefix(path.ancestors().filter(is_root).last().unwrap())
        .unwrap()
        .to_string_lossy()
        .replace('\\', "/")
}

/// One line that tells which finding is meant.
pub fn describe(finding: &Finding) -> String {
    let (name, line) = (name_of(finding.location.path()), finding.location.start().line);
    format!("{name}:{line}: {} {}: {}", finding.rule.name, finding.severity.name(), finding.message)
}
