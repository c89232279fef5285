use trainlint_analysis::frameworks::torch::{Loss, LossKind, OpKind, Operation};

use super::activations::{fed_by, is_shared};
use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::engine::run::facts::Facts;
use crate::engine::run::losses::{activation, is_layer, losses};
use crate::engine::run::{self, RunFinding};
use crate::{Finding, Fix, Rule};

pub(crate) static RULE: Rule =
    rule!("nll-without-log-softmax", Warning).on_code(&[&triggers::LOSS], check).on_run(check_run);

fn check(cx: &Context) -> Vec<Finding> {
    cx.judge_losses(|loss| {
        // Unreduced, it also serves as a gather.
        if loss.reduction() == Some("none") {
            return None;
        }
        let (source, given, fix) = match fed_by(loss, LossKind::Nll, OpKind::Softmax) {
            Some(softmax) => (softmax, "probabilities", take_logarithm(softmax)),
            None => {
                let layer = fed_by(loss, LossKind::Nll, OpKind::Affine)?;
                (layer, "raw scores", use_cross_entropy(cx, loss))
            }
        };
        let message = format!("`{}` expects log-probabilities, but is given {given}", loss.name);
        let finding = Finding::new(&RULE, loss.call.expr.location(), message);
        Some(
            finding
                .with_related(source.settings.expr.location(), format!("the {given} come from here"))
                .with_fix(fix),
        )
    })
}

fn take_logarithm(softmax: Operation) -> Option<Fix> {
    let callee = softmax.settings.callee();
    let edits = match softmax.name {
        "Softmax" => edits::swap_callee(callee, "torch.nn", "LogSoftmax")?,
        "softmax" if softmax.library.is_none() => vec![edits::rename_attribute(callee, "log_softmax")?],
        "softmax" => edits::swap_callee(callee, "torch.nn.functional", "log_softmax")?,
        _ => return None,
    };
    Some(Fix::new("Use `log_softmax`", false, edits))
}

fn use_cross_entropy<'p>(cx: &Context<'p>, loss: Loss<'p>) -> Option<Fix> {
    if is_shared(cx, loss) {
        return None;
    }
    let (module, name) = if loss.is_criterion() {
        ("torch.nn", "CrossEntropyLoss")
    } else {
        ("torch.nn.functional", "cross_entropy")
    };
    Some(Fix::new(format!("Use `{name}`"), false, edits::swap_callee(loss.settings.callee(), module, name)?))
}

fn check_run(cx: &run::Context) -> Vec<RunFinding> {
    let reduced = losses(cx.trace, &["nll_loss"]).filter(|loss| loss.text("reduction") != Some("none"));
    let findings = reduced.filter_map(|loss| {
        let given = match activation(loss)? {
            "softmax" => "probabilities",
            operation if is_layer(operation) => "raw scores",
            _ => return None,
        };
        let message = format!("`nll_loss` expects log-probabilities, but is given {given}");
        Some(cx.report_prediction(&RULE, loss, message, &format!("the {given} come from here")))
    });
    findings.collect()
}
