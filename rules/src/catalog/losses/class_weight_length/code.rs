use trainlint_analysis::frameworks::torch::{LossKind, OpKind};

use super::RULE;
use crate::Finding;
use crate::engine::code::Context;

pub(super) fn check(cx: &Context) -> Vec<Finding> {
    cx.judge_losses(|loss| {
        let weight = loss
            .option("weight")
            .given()
            .filter(|_| matches!(loss.kind, LossKind::CrossEntropy | LossKind::Nll))?;
        let list = weight.before(&[OpKind::Convert, OpKind::Wrap]).values().only()?.as_expr()?;
        let (weights, width) = (list.as_items()?.len() as i64, loss.input()?.class_count()?);
        let classes = width.int().filter(|&classes| classes != weights)?;
        let message =
            format!("`{}` is given {weights} class weights, but the model has {classes} outputs", loss.name);
        let finding = Finding::new(&RULE, loss.call.expr.location(), message)
            .with_related(list.location(), "the weights");
        Some(finding.with_related(width.location(), "the number of outputs"))
    })
}
