mod causes;
mod config_fixes;
mod environment;
mod files;
mod fixes;
mod formats;
mod loading;
mod settings;
mod stock;
mod writing;

use crate::project::{Project, Run};

/// One warning on line 2, whose fix makes it [`CORRECTED`].
const MISTAKE: &str = "from torch.utils.data import DataLoader\nloader = DataLoader(data, num_workers=32)\n";
const CORRECTED: &str = "from torch.utils.data import DataLoader\nloader = DataLoader(data, num_workers=8)\n";

/// One info note, with a safe fix.
const NOTE: &str = "x = 1  # trainlint: ignore[numpy-in-loss]\n";

/// `path rule severity` for each finding.
fn found(project: &Project, args: &[&str]) -> Vec<String> {
    let findings = json(project, args).json();
    let line = |finding: &serde_json::Value| {
        ["path", "rule", "severity"].map(|key| finding[key].as_str().unwrap().to_owned()).join(" ")
    };
    findings.as_array().unwrap().iter().map(line).collect()
}

fn paths_found(project: &Project, args: &[&str]) -> Vec<String> {
    found(project, args).iter().map(|line| line.rsplitn(3, ' ').last().unwrap().to_owned()).collect()
}

fn json(project: &Project, args: &[&str]) -> Run {
    project.run(&[&["check", "--output-format", "json"], args].concat())
}

/// A notebook as Jupyter writes it: a heading, a cell of magics, and `code`.
fn notebook(code: &str) -> String {
    let cell = |kind, text: &str| serde_json::json!({"cell_type": kind, "metadata": {}, "source": text.split_inclusive('\n').collect::<Vec<_>>()});
    let cells = [
        cell("markdown", "# 训练"),
        cell("code", "%cd /content\n!pip install torch"),
        cell("code", code.trim_end()),
    ];
    format!("{:#}\n", serde_json::json!({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}))
}
