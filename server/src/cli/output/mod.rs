//! The formats in which `check` prints findings, one file each.

pub mod concise;
mod excerpt;
pub mod full;
mod github;
mod gitlab;
pub mod json;
mod junit;
mod sarif;
pub mod statistics;

use std::io::{self, Write};

use trainlint_analysis::source::Location;
use trainlint_rules::{Finding, Lang};

use super::paths;
use crate::merge::split_related;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Full,
    Concise,
    Json,
    Github,
    Gitlab,
    Sarif,
    Junit,
}

pub struct Results<'a> {
    /// In order of path and position.
    pub findings: &'a [Finding],
    /// Whether a finding fails the run.
    pub fails: &'a dyn Fn(&Finding) -> bool,
    pub lang: Lang,
}

impl Format {
    pub fn is_for_people(self) -> bool {
        matches!(self, Self::Full | Self::Concise)
    }

    pub fn write(self, out: &mut dyn Write, results: &Results) -> io::Result<()> {
        let findings = results.findings;
        match self {
            Self::Full => full::write(out, findings, results.lang),
            Self::Concise => concise::write(out, findings),
            Self::Json => write_json(out, &findings.iter().map(json::JsonFinding::from).collect::<Vec<_>>()),
            Self::Github => github::write(out, findings),
            Self::Gitlab => write_json(out, &gitlab::issues(findings)),
            Self::Sarif => write_json(out, &sarif::log(findings, results.lang)),
            Self::Junit => junit::write(out, results),
        }
    }
}

/// `path:line:column`, with `cell N` after the path of a notebook.
pub fn place(location: &Location) -> String {
    let start = location.start();
    let cell = start.cell.map(|cell| format!(":cell {cell}")).unwrap_or_default();
    format!("{}{cell}:{}:{}", paths::display(location.path()), start.line, start.column)
}

/// For formats that know only a file's own lines: `message`, after the cell and line if it is in a notebook.
fn with_cell(location: &Location, message: &str) -> String {
    let start = location.start();
    start
        .cell
        .map_or_else(|| message.to_owned(), |cell| format!("Cell {cell}, line {}: {message}", start.line))
}

/// The evidence and the fix, as lines of plain text.
fn details(finding: &Finding) -> impl Iterator<Item = String> {
    let (evidence, others) = split_related(finding);
    let evidence =
        evidence.iter().map(|related| format!("{}: {}", place(&related.location), related.message));
    let others = first_places(&others).into_iter().map(|place| format!("Also in {place}"));
    evidence.chain(others).chain(finding.preferred_fix().map(|fix| format!("Fix: {}", fix.title)))
}

/// The first few of the other files that a finding stands for. The last one counts the rest.
fn first_places(others: &[&Location]) -> Vec<String> {
    const SHOWN: usize = 3;
    let mut places: Vec<_> = others.iter().take(SHOWN).map(|location| place(location)).collect();
    if others.len() > SHOWN {
        places[SHOWN - 1] += &format!(" and {} more", others.len() - SHOWN);
    }
    places
}

pub fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
