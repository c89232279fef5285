use trainlint_analysis::frameworks::torch::Framework;
use trainlint_analysis::python::semantic::{Expr, Stmt};
use trainlint_analysis::python::syntax::{ExprKind, StmtKind};

use crate::engine::code::{Context, edits};
use crate::engine::rule::rule;
use crate::{Edit, Finding, Fix, Rule};

pub(crate) static RULE: Rule = rule!("missing-main-guard", Warning).on_code(&[], check);

fn check<'p>(cx: &Context<'p>) -> Vec<Finding> {
    if cx.file.tree().source.is_notebook() || cx.file.start_method().is_some_and(|method| method == "fork") {
        return Vec::new();
    }
    let report = |stmt: Stmt<'p>| {
        let is_guarded =
            |effect: &Expr| effect.call_stack().flat_map(|it| it.stmt().conditions()).any(is_main_test);
        let starts_iteration = |effect: &Expr| {
            effect.is_iterated()
                || effect.as_call().is_some_and(|call| matches!(call.name(), Some("iter" | "list")))
        };
        let iterations =
            stmt.effects().into_iter().filter(|effect| starts_iteration(effect) && !is_guarded(effect));
        let loaders = iterations.flat_map(Expr::loaders).filter(|loader| {
            loader.framework == Framework::Torch && loader.start_method().is_none_or(|it| it != "fork")
        });
        let (loader, workers) =
            loaders.filter_map(|loader| Some((loader, loader.started_workers()?))).next()?;
        let message =
            "This starts loader workers when the script is imported, which fails on Windows and macOS";
        let finding = Finding::new(&RULE, stmt.header(), message);
        Some(
            finding
                .with_related(
                    edits::argument_location(loader.call, workers),
                    "each worker imports the script again",
                )
                .with_fix(fix(stmt)),
        )
    };
    let is_guard = |stmt: &Stmt| stmt.tests().first().is_some_and(|test| is_main_test(*test));
    let mut script = cx.file.top_level().filter(|stmt| !is_definition(*stmt) && !is_guard(stmt));
    script.find_map(report).into_iter().collect()
}

fn is_main_test(test: Expr) -> bool {
    test.walk().any(|part| part.as_name() == Some("__name__"))
}

fn is_definition(stmt: Stmt) -> bool {
    stmt.as_function().is_some() || stmt.as_class().is_some()
}

/// Puts the rest of the script under the guard, unless workers would then miss a definition.
fn fix(first: Stmt) -> Option<Fix> {
    let rest: Vec<_> = first.file.top_level().filter(|stmt| stmt.id >= first.id).collect();
    let is_long_string = |expr: Expr| {
        matches!(expr.kind(), ExprKind::Str(_) | ExprKind::FString(_)) && expr.text().contains('\n')
    };
    if rest.iter().any(|stmt| is_definition(*stmt) || stmt.exprs().any(is_long_string)) {
        return None;
    }
    let body = edits::span(first.file, first.location().range.start(), rest.last()?.location().range.end());
    let nested = first.file.stmts().filter(|stmt| stmt.parent().is_some()).map(Stmt::location);
    let step = nested
        .filter_map(|it| edits::indentation(&it).map(str::to_owned))
        .next()
        .unwrap_or_else(|| "    ".to_owned());
    let lines: Vec<_> = body
        .text()
        .lines()
        .map(|line| if line.is_empty() { String::new() } else { format!("{step}{line}") })
        .collect();
    let is_lone_call = rest.len() == 1 && matches!(first.kind(), StmtKind::Expr(_));
    edits::indentation(&body)?;
    let guarded = format!("if __name__ == \"__main__\":\n{}", lines.join("\n"));
    Some(Fix::new("Add `if __name__ == \"__main__\":`", is_lone_call, [Edit::replace(body, guarded)]))
}
