//! The cases of `RULE.run.md`, which are written to disk and put through `preflight`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use png::{ColorType, Encoder};
use tempfile::TempDir;
use trainlint_analysis::run::{Line, Typed};
use trainlint_analysis::workspace::{Disk, Machine, Workspace};
use trainlint_rules::preflight::{Options, check_run};
use trainlint_rules::{Finding, Rule, fix};

use crate::case::{self, Case};
use crate::project::describe;
use crate::{assert_all, assert_expected_in, verify};

#[test]
fn every_run_gives_its_findings_and_fixes() {
    assert_all(&case::of_runs(), |case| (case.title.clone(), problems(case)));
}

#[test]
fn every_rule_on_runs_has_cases() {
    assert_expected_in(&case::of_runs(), Rule::runs_on_traces);
}

fn problems(case: &Case) -> Vec<String> {
    let folder = Folder::new(&case.files);
    let findings = folder.preflight();
    let mut problems =
        [verify::expected_findings(case, &findings), verify::expected_notes(case, &findings)].concat();
    for finding in &findings {
        let Some(fix) = finding.preferred_fix() else { continue };
        let changed = fix::apply(&Disk, fix).unwrap();
        changed.iter().for_each(|file| fs::write(&file.path, &file.after).unwrap());
        if folder
            .preflight()
            .iter()
            .any(|after| after.rule == finding.rule && after.message == finding.message)
        {
            problems.push(format!("the fix \"{}\" leaves {}", fix.title, describe(finding)));
        }
        changed.iter().for_each(|file| fs::write(&file.path, &file.before).unwrap());
    }
    problems
}

/// A project on disk, since data files are read from nowhere else.
pub struct Folder {
    root: PathBuf,
    command: String,
    _holder: TempDir,
}

impl Folder {
    pub fn new(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let holder = TempDir::new().unwrap();
        let (root, mut command) = (holder.path().join("project"), "python train.py".to_owned());
        write(&root.join("pyproject.toml"), b"");
        for (name, text) in files {
            match (name.as_ref(), text.as_ref()) {
                ("command", text) => text.clone_into(&mut command),
                ("images", text) => text.lines().for_each(|line| write_images(&root, line)),
                (name, text) => write(&root.join(name), text.as_bytes()),
            }
        }
        Self { root, command, _holder: holder }
    }

    /// On a machine without Python. A gap is among the findings, as `partly-analysed`.
    pub fn preflight(&self) -> Vec<Finding> {
        let workspace = Workspace::on(Machine::default(), Arc::new(Disk));
        let typed = Typed::Line(Line::new(&self.command));
        let report = check_run(&workspace, &self.root, &typed, &Options::default()).unwrap();
        report.findings.into_iter().map(|found| found.finding).collect()
    }
}

fn write(path: &Path, contents: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// `line` is such as `data/masks/{0..7}.png L 32x32 0 255`.
fn write_images(root: &Path, line: &str) {
    let [paths, mode, size, values @ ..] = &Vec::from_iter(line.split_whitespace())[..] else { return };
    let (width, height) = size.split_once('x').unwrap();
    let (width, height): (u32, u32) = (width.parse().unwrap(), height.parse().unwrap());
    let colour = match *mode {
        "L" => ColorType::Grayscale,
        "P" => ColorType::Indexed,
        "RGB" => ColorType::Rgb,
        "RGBA" => ColorType::Rgba,
        _ => panic!("`{mode}` is no mode"),
    };
    let values = if values.is_empty() { &["0", "90", "255"] } else { values };
    let pixels =
        values.iter().map(|value| value.parse::<u8>().unwrap()).cycle().take((width * height) as usize);
    let samples = Vec::from_iter(pixels.flat_map(|value| std::iter::repeat_n(value, colour.samples())));

    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    if colour == ColorType::Indexed {
        encoder.set_palette(Vec::from_iter(
            (0..=255_u8).flat_map(|index| [index.wrapping_mul(128), index / 2, 0]),
        ));
    }
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();

    match Vec::from_iter(paths.split(['{', '}']))[..] {
        [before, range, after] => {
            let (first, last) = range.split_once("..").unwrap();
            for number in first.parse::<u32>().unwrap()..=last.parse().unwrap() {
                write(&root.join(format!("{before}{number}{after}")), &bytes);
            }
        }
        _ => write(&root.join(paths), &bytes),
    }
}
