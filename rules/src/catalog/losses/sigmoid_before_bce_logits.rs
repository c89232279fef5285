use trainlint_analysis::frameworks::torch::{LossKind, OpKind};

use super::activations::{fed_by, pass_logits};
use crate::engine::code::{Context, triggers};
use crate::engine::rule::rule;
use crate::engine::run::losses::{activation, losses};
use crate::engine::run::{self, RunFinding};
use crate::{Finding, Rule};

pub(crate) static RULE: Rule =
    rule!("sigmoid-before-bce-logits", Warning).on_code(&[&triggers::LOSS], check).on_run(check_run);

fn check(cx: &Context) -> Vec<Finding> {
    cx.judge_losses(|loss| {
        let sigmoid = fed_by(loss, LossKind::BceWithLogits, OpKind::Sigmoid)?;
        let message =
            format!("`{}` applies a sigmoid itself, but its input has already been through one", loss.name);
        let finding = Finding::new(&RULE, loss.call.expr.location(), message);
        Some(
            finding
                .with_related(sigmoid.settings.expr.location(), "the first sigmoid")
                .with_fix(pass_logits(sigmoid, loss)),
        )
    })
}

fn check_run(cx: &run::Context) -> Vec<RunFinding> {
    let message = "`binary_cross_entropy_with_logits` applies a sigmoid itself, but its input has already been through one";
    losses(cx.trace, &["binary_cross_entropy_with_logits"])
        .filter(|loss| activation(loss) == Some("sigmoid"))
        .map(|loss| cx.report_prediction(&RULE, loss, message.to_owned(), "the first sigmoid"))
        .collect()
}
