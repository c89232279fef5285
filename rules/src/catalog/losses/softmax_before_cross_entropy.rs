use trainlint_analysis::frameworks::torch::{LossKind, OpKind};

use super::activations::{fed_by, pass_logits};
use crate::engine::code::{Context, triggers};
use crate::engine::rule::rule;
use crate::engine::run::losses::{activation, losses};
use crate::engine::run::{self, RunFinding};
use crate::{Finding, Rule};

pub(crate) static RULE: Rule =
    rule!("softmax-before-cross-entropy", Warning).on_code(&[&triggers::LOSS], check).on_run(check_run);

fn check(cx: &Context) -> Vec<Finding> {
    cx.judge_losses(|loss| {
        let softmax = fed_by(loss, LossKind::CrossEntropy, OpKind::Softmax)?;
        let message =
            format!("`{}` applies a softmax itself, but its input has already been through one", loss.name);
        let finding = Finding::new(&RULE, loss.call.expr.location(), message);
        Some(
            finding
                .with_related(softmax.settings.expr.location(), "the first softmax")
                .with_fix(pass_logits(softmax, loss)),
        )
    })
}

fn check_run(cx: &run::Context) -> Vec<RunFinding> {
    let message = "`cross_entropy` applies a softmax itself, but its input has already been through one";
    losses(cx.trace, &["cross_entropy"])
        .filter(|loss| activation(loss) == Some("softmax"))
        .map(|loss| cx.report_prediction(&RULE, loss, message.to_owned(), "the first softmax"))
        .collect()
}
