use trainlint_analysis::frameworks::torch::Framework;

use super::RULE;
use crate::engine::code::Context;
use crate::{Edit, Finding, Fix, Severity};

pub(super) fn check(cx: &Context) -> Vec<Finding> {
    cx.judge_losses(|loss| {
        let argument = loss
            .option("ignore_index")
            .given()
            .filter(|_| loss.kind.takes_class_ids() && loss.framework == Framework::Torch)?;
        let (ignored, history) = (argument.int()?, loss.target()?.target_history());
        let fill =
            *history.fills.iter().find(|fill| fill.value != ignored).filter(|_| !history.is_filtered)?;
        let message =
            format!("`{}` ignores {ignored}, but its target is filled with {}", loss.name, fill.value);
        let value = fill.at.variable_at(argument).map_or_else(|| fill.value.to_string(), str::to_owned);
        let is_only_fill = history.fills.iter().all(|other| other.value == fill.value);
        let fix = is_only_fill.then(|| {
            Fix::new(format!("Ignore `{value}` instead"), false, [Edit::replace(argument.location(), &value)])
        });
        let finding =
            Finding::new(&RULE, loss.call.expr.location(), message).with_severity(Severity::Warning);
        let finding =
            finding.with_related(fill.at.location(), format!("labels are filled with {} here", fill.value));
        Some(finding.with_related(argument.location(), "the ignored value").with_fix(fix))
    })
}
