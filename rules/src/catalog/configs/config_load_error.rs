use trainlint_analysis::config::{Problem, ProblemKind};

use crate::Rule;
use crate::engine::config::{Context, Mistake};
use crate::engine::rule::rule;

pub(super) static RULE: Rule = rule!("config-load-error", Error).on_config(check);

fn check(cx: &Context) -> Vec<Mistake> {
    // A fragment that was pasted into a file of its own may use names from the rest of its config.
    let is_whole = !cx.config.bases.is_empty() || cx.config.path().iter().any(|folder| folder == "configs");
    let problems = cx.config.problems.iter().filter(|problem| {
        is_whole && matches!(problem.kind, ProblemKind::Raises { .. } | ProblemKind::UnreadableBase(..))
    });
    // Python stops at the first, and the later ones often have the same cause.
    let first = problems.min_by_key(|problem| problem.location.range.start());
    let report = |problem: &Problem| {
        Mistake::new(format!("This config will not load: {problem}")).at(&problem.location, "It fails here")
    };
    first.map(report).into_iter().collect()
}
