//! Runs the rules on the cases in this folder, and on the examples of their pages.
//!
//! In `RULE.md` or `RULE.config.md`, each `## heading` is a small project of fenced files. A fence may name
//! its file (by default `train.py`), and fences before the first heading belong to every case.
//! A fence tagged `fixed` gives a file after all preferred fixes. Comments at the end of a line make claims:
//!
//! - `# expect: rule-name [level], ...`: a finding starts here. Every finding must be expected.
//! - `# message: text`, after an `expect`: that finding's message holds this text.
//! - `# fix: safe`, `unsafe` or `none`, after an `expect`: the grade of that finding's preferred fix.
//! - `# note: text`: a finding shows this line as evidence, with a note that holds this text. A case that marks one
//!   note must mark them all.
//! - `# reveal: question answer; ...`: what the analysis knows of the value that the line's statement computes.
//!   The questions are `value`, `origin`, `ancestry`, `gradient`, `mode` and `dtype`, and `semantic.*.md` shows
//!   their answers.
//!
//! The cases of `RULE.run.md` are written to a folder and put through `preflight`. The command is `python train.py`,
//! or the text of a fence named `command`. Each line of a fence named `images` makes PNG files, as
//! `data/masks/{0..7}.png L 32x32 0 255` does: the paths, Pillow's mode, the size, and the values that the pixels take.
//!
//! `CASE=text` runs only the files, or the rules' pages, whose name has that text.

#![allow(clippy::unwrap_used)]

mod case;
mod generated;
mod markdown;
mod marks;
mod pages;
mod project;
mod properties;
mod reveal;
mod rewording;
mod runs;
mod verify;

use rayon::prelude::*;
use trainlint_analysis::workspace::STACK_BYTES;
use trainlint_rules::{Rule, all_rules};

use crate::case::Case;
use crate::marks::{Claim, Mark};

#[test]
fn every_case_gives_its_findings_and_fixes() {
    assert_all(&case::all(), |case| (case.title.clone(), verify::case(case)));
}

#[test]
fn every_rule_that_runs_on_files_has_cases() {
    assert_expected_in(&case::all(), Rule::runs_on_files);
}

fn assert_expected_in(cases: &[Case], is_of_kind: fn(&Rule) -> bool) {
    let rules: Vec<_> = all_rules().filter(|rule| is_of_kind(rule) && is_selected(rule.name)).collect();
    assert_all(&rules, |rule| {
        let expects =
            |mark: &Mark| matches!(&mark.claim, Claim::Finding { rule: name, .. } if name == rule.name);
        let problem = (!cases.iter().flat_map(|case| &case.marks).any(expects))
            .then(|| "no case expects a finding of it".to_owned());
        (rule.name.to_owned(), problem.into_iter().collect())
    });
}

fn is_selected(name: &str) -> bool {
    std::env::var("CASE").map_or(true, |text| name.contains(&text))
}

/// Runs `test` on every item, and fails once, with the title and the problems of each that has any.
fn assert_all<T: Sync>(items: &[T], test: impl Fn(&T) -> (String, Vec<String>) + Sync + Send) {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().unwrap();
    let results: Vec<_> = pool.install(|| items.par_iter().map(test).collect());
    let failures = results.iter().filter(|(_, problems)| !problems.is_empty());
    let indent = |problem: &String| format!("\n    {}", problem.trim_end().replace('\n', "\n        "));
    let reports: Vec<_> = failures
        .map(|(title, problems)| format!("{title}{}", problems.iter().map(indent).collect::<String>()))
        .collect();
    assert!(
        reports.is_empty(),
        "\n\n{}\n\n{} of {} failed\n",
        reports.join("\n\n"),
        reports.len(),
        items.len()
    );
}
