//! The result of `preflight` as JSON.

use std::io::{self, Write};

use serde::Serialize;
use trainlint_rules::preflight::{Model, RunFinding, Status};

use super::Checked;
use super::text::note;
use crate::cli::output::json::JsonFinding;
use crate::cli::output::write_json;
use crate::cli::paths;

#[derive(Serialize)]
struct JsonReport<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    findings: Vec<JsonRunFinding<'a>>,
    stages: Vec<JsonStage>,
    models: &'a [Model],
}

#[derive(Serialize)]
struct JsonRunFinding<'a> {
    #[serde(flatten)]
    finding: JsonFinding<'a>,
    stage: &'static str,
    paths: Vec<String>,
}

impl<'a> From<&'a RunFinding> for JsonRunFinding<'a> {
    fn from(found: &'a RunFinding) -> Self {
        let paths = found.paths.iter().map(|path| paths::display(path)).collect();
        Self { finding: JsonFinding::from(&found.finding), stage: found.stage.name(), paths }
    }
}

#[derive(Serialize)]
struct JsonStage {
    name: &'static str,
    status: Status,
    note: String,
}

/// Each run of the settings takes one line.
pub fn write(out: &mut dyn Write, checked: &[Checked]) -> io::Result<()> {
    for Checked { name, report } in checked {
        let stages = report.stages.iter();
        let json = JsonReport {
            name: name.as_deref(),
            findings: report.findings.iter().map(JsonRunFinding::from).collect(),
            stages: stages
                .map(|it| JsonStage { name: it.stage.name(), status: it.status, note: note(it) })
                .collect(),
            models: &report.models,
        };
        match name {
            Some(_) => writeln!(out, "{}", serde_json::to_string(&json)?)?,
            None => write_json(out, &json)?,
        }
    }
    Ok(())
}
