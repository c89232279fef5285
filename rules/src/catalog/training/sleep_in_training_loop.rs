use trainlint_analysis::python::semantic::{Expr, Stmt};
use trainlint_analysis::python::syntax::StmtKind;

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Fix, Rule};

pub(crate) static RULE: Rule =
    rule!("sleep-in-training-loop", Info).on_code(&[&triggers::SLEEP, &triggers::TRAINING], check);

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (loop_stmt, effects) in cx.training_loops() {
        let is_per_step = !loop_stmt.is_loop()
            || effects.iter().any(|effect| {
                effect.as_backward().is_some() && !is_nested(*effect, *loop_stmt, Stmt::is_loop)
            });
        let is_conditional = |stmt: Stmt| !matches!(stmt.kind(), StmtKind::With { .. });
        let sleeps = effects
            .iter()
            .filter(|effect| effect.as_call().is_some_and(|call| call.is_library("time", "sleep")));
        for sleep in sleeps.filter(|sleep| {
            is_per_step && sleep.file == cx.file && !is_nested(**sleep, *loop_stmt, is_conditional)
        }) {
            let fix =
                edits::delete_statement(sleep.stmt()).map(|edit| Fix::new("Remove the pause", false, [edit]));
            findings.push(
                Finding::new(&RULE, sleep.location(), "This pause slows every step, and cures no CUDA error")
                    .with_fix(fix),
            );
        }
    }
    findings
}

/// Whether a statement that passes the test stands between the loop and its effect.
fn is_nested<'p>(effect: Expr<'p>, loop_stmt: Stmt<'p>, test: impl Fn(Stmt<'p>) -> bool) -> bool {
    effect
        .call_stack()
        .flat_map(|expr| expr.stmt().ancestors())
        .take_while(|outer| *outer != loop_stmt)
        .any(test)
}
