use trainlint_analysis::run::Event;

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("monitor-direction", Warning).on_run(check);

const SCORES: [&str; 11] =
    ["acc", "accuracy", "iou", "miou", "dice", "f1", "auc", "auroc", "map", "psnr", "ssim"];
const COSTS: [&str; 7] = ["loss", "error", "err", "mse", "mae", "rmse", "nll"];

fn check(cx: &Context) -> Vec<RunFinding> {
    certain(cx.trace, "monitor").filter_map(|monitor| judge(cx, monitor)).collect()
}

fn judge(cx: &Context, monitor: &Event) -> Option<RunFinding> {
    let (name, mode) = (monitor.text("name")?, monitor.text("mode")?);
    let lowered = name.to_lowercase();
    let has = |words: &[&str]| {
        lowered.split(|letter: char| !letter.is_alphanumeric()).any(|it| words.contains(&it))
    };
    let (worst, right) = match mode {
        _ if has(&["neg", "negative", "inv"]) => return None,
        // A difference, such as `1 - dice`, is a loss under the name of its score.
        "min" if has(&SCORES) && !has(&COSTS) && monitor.is_not("is_difference") => ("lowest", "max"),
        "max" if has(&COSTS) && !has(&SCORES) && monitor.is_not("is_difference") => ("highest", "min"),
        _ => return None,
    };
    let message = format!(
        "`{}` takes the {worst} `{name}` as the best; it needs `mode=\"{right}\"`",
        monitor.text("watcher")?
    );
    let place = monitor.place("mode").or(monitor.place("name"));
    Some(
        cx.report_at(&RULE, monitor.stage, place, message)
            .because(monitor.fact("name"), "the monitored name"),
    )
}
