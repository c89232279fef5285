//! `trainlint preflight`

mod json;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use trainlint_analysis::run::Typed;
use trainlint_analysis::workspace::{Disk, Workspace};
use trainlint_rules::preflight::{Options, Refusal, Report, check_run};
use trainlint_rules::settings::{Overrides, Run, Selector, rule_names};
use trainlint_rules::{Finding, Lang, Severity};

use super::check::{level, settings_error};
use super::output::{Format, Results, place};
use super::python::Python;
use super::rule::Completed;
use super::{Outcome, paths};

/// Fewer files are read before anyone could read of it.
const FILES_BEFORE_PROGRESS: usize = 500;

#[derive(clap::Args)]
pub struct Args {
    /// The command that you train with, or a script, notebook or config [default: the `runs` of the settings]
    #[arg(value_name = "COMMAND", trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<String>,
    /// Take data and checkpoints to be there, with unknown contents
    #[arg(long)]
    no_data: bool,

    /// Run only these rules, or ALL
    #[arg(long, help_heading = "Settings", value_name = "RULE,...", value_delimiter = ',')]
    #[arg(value_parser = Completed(str::parse::<Selector>, rule_names), hide_possible_values = true)]
    select: Option<Vec<Selector>>,
    /// Run these rules even if the settings leave them out
    #[arg(long, help_heading = "Settings", value_name = "RULE,...", value_delimiter = ',')]
    #[arg(value_parser = Completed(str::parse::<Selector>, rule_names), hide_possible_values = true)]
    extend_select: Vec<Selector>,
    /// Turn these rules off
    #[arg(long, help_heading = "Settings", value_name = "RULE,...", value_delimiter = ',')]
    #[arg(value_parser = Completed(str::parse::<Selector>, rule_names), hide_possible_values = true)]
    ignore: Vec<Selector>,
    /// Use this settings file, not the nearest one
    #[arg(long, help_heading = "Settings", value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read no settings file
    #[arg(long, help_heading = "Settings", conflicts_with = "config")]
    isolated: bool,
    #[command(flatten, next_help_heading = "Settings")]
    python: Python,

    /// How to print the result
    #[arg(long, help_heading = "Output", value_name = "FORMAT", default_value = "full")]
    output_format: Format,
    /// Print the findings, but no summary and no stages
    #[arg(long, short, help_heading = "Output")]
    quiet: bool,
    /// The lowest level that makes the exit code 1 [default: warning]
    #[arg(long, help_heading = "Output", value_name = "LEVEL", value_parser = level())]
    fail_on: Option<Severity>,
    /// Exit with 0 even if there are findings
    #[arg(long, help_heading = "Output")]
    exit_zero: bool,
}

impl Args {
    fn overrides(&self) -> Overrides {
        Overrides {
            config: self.config.as_deref().map(paths::absolute),
            isolated: self.isolated,
            select: self.select.as_deref().map(Selector::rules),
            extend_select: Selector::rules(&self.extend_select),
            ignore: Selector::rules(&self.ignore),
            fail_on: self.fail_on,
            ..Overrides::default()
        }
    }
}

struct Checked {
    /// That of a run in the settings.
    name: Option<String>,
    report: Report,
}

pub fn run(args: &Args, lang: Lang) -> anyhow::Result<Outcome> {
    let workspace = args.python.workspace(Arc::new(Disk));
    let folder = paths::absolute(Path::new("."));
    let checked = if args.command.is_empty() {
        let settings = args.overrides().settings_for(&workspace.reader(), &folder.join("train.py"));
        let settings = settings.map_err(|error| settings_error(&error))?;
        ensure!(
            !settings.runs().is_empty(),
            "give the command that you train with, as in `trainlint preflight python train.py`, or list some \
             under `[[runs]]` in the settings"
        );
        let check = |Run { name, command, folder, .. }: &Run| {
            let report = check(args, &workspace, folder, &Typed::Line(command.clone()));
            Ok(Checked {
                name: Some(name.clone()),
                report: report.with_context(|| format!("the run `{name}`"))?,
            })
        };
        settings.runs().iter().map(check).collect::<anyhow::Result<_>>()?
    } else {
        vec![Checked {
            name: None,
            report: check(args, &workspace, &folder, &Typed::Words(args.command.clone()))?,
        }]
    };
    match print(args, &checked, lang) {
        // `| head` has seen enough, but the exit code still tells of the findings.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        printed => printed.context("cannot print the findings")?,
    }
    let fails = |Checked { report, .. }: &Checked| {
        report.findings.iter().any(|it| it.finding.severity >= report.settings.fail_on)
    };
    // The process is about to end, and freeing every tree one by one would take a while.
    std::mem::forget(workspace);
    Ok(if checked.iter().any(fails) && !args.exit_zero { Outcome::Failure } else { Outcome::Success })
}

fn check(args: &Args, workspace: &Workspace, folder: &Path, typed: &Typed) -> anyhow::Result<Report> {
    // It draws itself only where standard error is a terminal.
    let bar =
        ProgressBar::no_length().with_style(ProgressStyle::with_template("Reading data: {human_pos} files")?);
    let shown = bar.clone();
    let text = |text: std::ffi::OsString| text.into_string().ok();
    let options = Options {
        no_data: args.no_data,
        overrides: args.overrides(),
        variables: std::env::vars_os().filter_map(|(name, value)| text(name).zip(text(value))).collect(),
        progress: Some(Arc::new(move |files| {
            if files >= FILES_BEFORE_PROGRESS {
                shown.set_position(files as u64);
            }
        })),
    };
    let report = check_run(workspace, folder, typed, &options);
    bar.finish_and_clear();
    report.map_err(|refusal| {
        let at = |location: Option<_>| location.map(|it| format!(" ({})", place(&it))).unwrap_or_default();
        match refusal {
            Refusal::Settings(error) => settings_error(&error),
            Refusal::MissingScript(path, named) => {
                anyhow!("{} does not exist{}", paths::display(&path), at(named))
            }
            Refusal::NothingToFollow(Some(gap)) => {
                anyhow!("no run to follow: {}{}", gap.reason, at(gap.location))
            }
            Refusal::NothingToFollow(None) => {
                anyhow!("no run to follow: the command starts no Python script")
            }
        }
    })
}

fn print(args: &Args, checked: &[Checked], lang: Lang) -> io::Result<()> {
    if args.output_format.is_for_people() {
        let mut out = BufWriter::new(anstream::stdout().lock());
        text::write(&mut out, checked, args, lang)?;
        return out.flush();
    }
    let mut out = BufWriter::new(io::stdout().lock());
    if args.output_format == Format::Json {
        json::write(&mut out, checked)?;
        return out.flush();
    }
    let findings = checked.iter().flat_map(|it| &it.report.findings).map(|it| it.finding.clone());
    let fail_on = checked.iter().map(|it| it.report.settings.fail_on).min().unwrap_or(Severity::Warning);
    let fails = |finding: &Finding| finding.severity >= fail_on;
    args.output_format
        .write(&mut out, &Results { findings: &Vec::from_iter(findings), fails: &fails, lang })?;
    out.flush()?;
    checked.iter().filter(|_| !args.quiet).try_for_each(|it| text::write_ending(&mut anstream::stderr(), it))
}
