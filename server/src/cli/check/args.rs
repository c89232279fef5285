//! The flags of `check`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use trainlint_rules::Severity;
use trainlint_rules::settings::{Overrides, Pattern, Selector, rule_names};

use crate::cli::output::Format;
use crate::cli::paths;
use crate::cli::python::Python;
use crate::cli::rule::Completed;

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders to check, or `-` for standard input [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Check standard input as if it were this file
    #[arg(long, value_name = "PATH")]
    pub stdin_filename: Option<PathBuf>,

    /// Run only these rules, or ALL
    #[arg(long, help_heading = "Settings", value_name = "RULE,...", value_delimiter = ',')]
    #[arg(value_parser = Completed(selector, rule_names), hide_possible_values = true)]
    select: Option<Vec<Selector>>,
    /// Run these rules even if the settings leave them out
    #[arg(long, help_heading = "Settings", value_name = "RULE,...", value_delimiter = ',')]
    #[arg(value_parser = Completed(selector, rule_names), hide_possible_values = true)]
    extend_select: Vec<Selector>,
    /// Turn these rules off
    #[arg(long, help_heading = "Settings", value_name = "RULE,...", value_delimiter = ',')]
    #[arg(value_parser = Completed(Selector::from_str, rule_names), hide_possible_values = true)]
    ignore: Vec<Selector>,
    /// Leave out the files and folders that these globs match
    #[arg(long, alias = "extend-exclude", help_heading = "Settings", value_name = "GLOB,...")]
    #[arg(value_delimiter = ',')]
    exclude: Vec<Pattern>,
    /// Leave out what is excluded even if it is named, as under pre-commit
    #[arg(long, help_heading = "Settings")]
    force_exclude: bool,
    /// Check a forked or vendored framework's unchanged files too
    #[arg(long, help_heading = "Settings")]
    pub include_stock: bool,
    /// Use this settings file, not the nearest one
    #[arg(long, help_heading = "Settings", value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no settings file
    #[arg(long, help_heading = "Settings", conflicts_with = "config")]
    isolated: bool,
    #[command(flatten, next_help_heading = "Settings")]
    pub python: Python,
    /// Ruff's flag, which already holds: nothing is cached
    #[arg(long, hide = true)]
    no_cache: bool,

    /// Apply the safe fixes
    #[arg(long, help_heading = "Fixes")]
    pub fix: bool,
    /// Include the fixes that need your judgement
    #[arg(long, help_heading = "Fixes")]
    pub unsafe_fixes: bool,
    /// Print the changes as a diff, and write nothing
    #[arg(long, help_heading = "Fixes", conflicts_with_all = ["output_format", "statistics"])]
    pub diff: bool,
    /// Silence every present finding with an ignore comment
    #[arg(long, help_heading = "Fixes", conflicts_with_all = ["fix", "unsafe_fixes"])]
    pub add_ignore: bool,

    /// How to print the findings
    #[arg(long, help_heading = "Output", value_name = "FORMAT", default_value = "full")]
    pub output_format: Format,
    /// Write the findings to this file
    #[arg(long, short, help_heading = "Output", value_name = "FILE", conflicts_with = "diff")]
    output_file: Option<PathBuf>,
    /// Print the findings, but no summary
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,
    /// Print the number of findings of each rule
    #[arg(long, help_heading = "Output")]
    pub statistics: bool,
    /// The lowest level that makes the exit code 1 [default: warning]
    #[arg(long, help_heading = "Output", value_name = "LEVEL", value_parser = level())]
    fail_on: Option<Severity>,
    /// Exit with 0 even if there are findings
    #[arg(long, help_heading = "Output")]
    pub exit_zero: bool,
    /// Exit with 1 if a file was changed, even if no finding is left
    #[arg(long, help_heading = "Output", conflicts_with = "exit_zero")]
    pub exit_non_zero_on_fix: bool,
}

impl Args {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            config: self.config.as_deref().map(paths::absolute),
            isolated: self.isolated,
            select: self.select.as_deref().map(Selector::rules),
            extend_select: Selector::rules(&self.extend_select),
            ignore: Selector::rules(&self.ignore),
            force_exclude: self.force_exclude,
            fail_on: self.fail_on,
            exclude: self.exclude.clone(),
            working_folder: paths::absolute(".".as_ref()),
        }
    }

    /// `None` if the findings go to standard output.
    pub fn output_file(&self) -> Option<&Path> {
        self.output_file.as_deref().filter(|path| path.as_os_str() != "-")
    }

    pub fn changes_text(&self) -> bool {
        self.fix || self.diff || self.add_ignore
    }
}

/// Asking `check` for a rule that it never runs would pass for a clean result.
fn selector(name: &str) -> Result<Selector, String> {
    match name.parse()? {
        Selector::One(rule) if rule.runs_on_masks() => {
            Err(format!("`{}` checks mask files; run `trainlint labels`", rule.name))
        }
        Selector::One(rule) if rule.runs_on_traces() && !rule.runs_on_files() => {
            Err(format!("`{}` checks a run; use `trainlint preflight`", rule.name))
        }
        selector => Ok(selector),
    }
}

pub fn level() -> impl TypedValueParser<Value = Severity> {
    const LEVELS: [Severity; 3] = [Severity::Error, Severity::Warning, Severity::Info];
    let named = |name: String| LEVELS.into_iter().find(|level| level.name() == name).ok_or("unknown level");
    PossibleValuesParser::new(LEVELS.map(Severity::name)).try_map(named)
}
