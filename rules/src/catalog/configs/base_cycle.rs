use trainlint_analysis::config::ProblemKind;

use crate::Rule;
use crate::engine::config::{Context, Mistake};
use crate::engine::rule::rule;

pub(super) static RULE: Rule = rule!("base-cycle", Error).on_config(check).naming_its_cause();

fn check(cx: &Context) -> Vec<Mistake> {
    let mistakes = cx.config.problems.iter().filter_map(|problem| {
        let ProblemKind::Cycle(files) = &problem.kind else { return None };
        let names: Vec<_> =
            files.iter().map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
        let message = format!("This config inherits from itself: `{}`", names.join("` -> `"));
        Some(Mistake::new(message).at(&problem.location, "This base leads back"))
    });
    mistakes.collect()
}
