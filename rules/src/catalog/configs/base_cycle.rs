use trainlint_analysis::config::ProblemKind;

use crate::Rule;
use crate::engine::config::{Context, Report};
use crate::engine::rule::rule;

pub(super) static RULE: Rule = rule!("base-cycle", Error).on_config(check);

fn check(cx: &Context) -> Vec<Report> {
    let reports = cx.config.problems.iter().filter_map(|problem| {
        let ProblemKind::Cycle(files) = &problem.kind else { return None };
        let names: Vec<_> =
            files.iter().map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
        let message = format!("This config inherits from itself: `{}`", names.join("` -> `"));
        Some(Report::new(message).at(&problem.location, "This base leads back"))
    });
    reports.collect()
}
