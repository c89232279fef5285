//! The settings file as people write it. The doc comments here become the descriptions in its JSON schema.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use trainlint_analysis::run::Line;
use trainlint_analysis::source::Source;
use trainlint_analysis::workspace::normalize;

use super::parsed::{Entries, parse_from_string};
use super::selector::{RuleName, Selector, rule_names};
use super::{Pattern, Run, Settings, WorkerLimits};
use crate::Severity;
use crate::spelling::nearest;

/// The settings of trainlint, in `trainlint.toml` or under `[tool.trainlint]` in `pyproject.toml`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table of settings")]
#[schemars(title = "trainlint")]
pub(super) struct Options {
    /// The only rules to run. By default, all of them run.
    select: Option<Vec<Selector>>,
    /// Rules to turn off.
    ignore: Vec<Selector>,
    /// Files and folders to leave out. A glob with a `/` is a path from this file; any other is a name.
    #[schemars(with = "Vec<String>")]
    exclude: Vec<Pattern>,
    /// Check the files of a forked or vendored framework that you have not changed. By default, they are left out.
    include_stock: bool,
    /// The lowest level that fails `trainlint check`. By default, `warning`.
    fail_on: Option<Severity>,
    /// Folders that hold the packages which bases such as `mmseg::...` name, relative to this file.
    package_paths: Vec<PathBuf>,
    workers: WorkerLimits,
    /// The framework releases that the project trains with, such as `mmseg = "1.2.2"`.
    #[schemars(with = "BTreeMap<String, String>")]
    versions: Entries<Package, Version>,
    /// The level to give to every finding of a rule.
    #[schemars(with = "BTreeMap<String, Severity>", extend("propertyNames" = {"enum": rule_names()}))]
    severity: Entries<RuleName, Severity>,
    /// Rules to turn off in the files that a glob matches.
    #[schemars(with = "BTreeMap<String, Vec<Selector>>")]
    per_file_ignores: Entries<Pattern, Vec<Selector>>,
    /// The commands that `trainlint preflight` checks when it is given none.
    runs: Vec<RunOptions>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `name` and `command`")]
#[schemars(rename = "Run")]
struct RunOptions {
    /// What the output calls it.
    name: String,
    /// The command, as you would type it in Bash.
    command: String,
    /// The folder that it is started in, relative to this file. By default, that of this file.
    #[serde(default)]
    cwd: PathBuf,
}

impl Options {
    pub(super) fn into_settings(self, file: &Arc<Source>) -> Settings {
        let folder = file.path().parent().unwrap_or(Path::new(""));
        let runs = self.runs.into_iter().map(|RunOptions { name, command, cwd }| Run {
            name,
            command: Line::within(&command, file),
            folder: normalize(&folder.join(cwd)),
        });
        let rules = |selectors: Vec<Selector>| Selector::rules(&selectors);
        let per_file_ignores = self.per_file_ignores.0.into_iter();
        Settings {
            workers: self.workers,
            versions: self.versions.0.into_iter().map(|(package, version)| (package.0, version.0)).collect(),
            package_paths: self.package_paths.iter().map(|path| normalize(&folder.join(path))).collect(),
            fail_on: self.fail_on.unwrap_or(Severity::Warning),
            include_stock: self.include_stock,
            unfiltered: false,
            select: self.select.map(rules),
            ignore: rules(self.ignore),
            severities: self.severity.0.into_iter().map(|(name, level)| (name.0, level)).collect(),
            folder: folder.to_owned(),
            exclude: self.exclude,
            per_file_ignores: per_file_ignores.map(|(pattern, names)| (pattern, rules(names))).collect(),
            runs: runs.collect(),
        }
    }
}

/// The JSON schema of `trainlint.toml`, in the draft that TOML editors understand.
pub fn schema() -> serde_json::Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Options>().to_value()
}

/// The name by which a package is imported.
struct Package(String);

impl FromStr for Package {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        const KNOWN: [&str; 8] =
            ["megengine", "mmcls", "mmcv", "mmdet", "mmengine", "mmpretrain", "mmseg", "torch"];
        let name = match written {
            "mmsegmentation" => "mmseg",
            "mmdetection" => "mmdet",
            name => name,
        };
        match nearest(name, KNOWN) {
            Some(known) if known == name => Ok(Self(known.to_owned())),
            Some(known) => Err(format!("unknown package `{name}`; did you mean `{known}`?")),
            None => Err(format!("unknown package `{name}`; expected one of `{}`", KNOWN.join("`, `"))),
        }
    }
}

struct Version(String);

impl FromStr for Version {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        if written.starts_with(|first: char| first.is_ascii_digit()) && written.contains('.') {
            Ok(Self(written.to_owned()))
        } else {
            Err(format!("`{written}` is not a release; write one such as \"1.2.2\""))
        }
    }
}

parse_from_string!(Package, Pattern, RuleName, Selector, Version);
