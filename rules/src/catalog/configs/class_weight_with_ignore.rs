use trainlint_analysis::frameworks::openmmlab::Node;

use crate::engine::config::{Context, Mistake};
use crate::engine::rule::rule;
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("class-weight-with-ignore", Info).on_config(check);

/// The releases that look up a weight for every label, ignored or not.
const AFFECTED: [&str; 4] = ["1.2", "1.2.0", "1.2.1", "1.2.2"];

fn check(cx: &Context) -> Vec<Mistake> {
    let version = cx.settings.versions.get("mmseg");
    let (severity, release) = match version {
        _ if !cx.setup.is_new() => return Vec::new(),
        Some(version) if AFFECTED.contains(&version.as_str()) => (Severity::Error, version.as_str()),
        Some(_) => return Vec::new(),
        None => (Severity::Info, "1.2.0 to 1.2.2"),
    };
    let losses = cx
        .setup
        .pixel_heads()
        .flat_map(|head| head.each("loss_decode"))
        .filter(Node::is_softmax_cross_entropy);
    let weights: Vec<_> = losses.filter_map(|loss| loss.given("class_weight")).collect();
    if weights.is_empty() {
        return Vec::new();
    }
    let message =
        format!("In mmsegmentation {release}, `class_weight` crashes at the first ignored or padded pixel");
    let mistake = Mistake::new(message).with_severity(severity);
    vec![
        weights.iter().fold(mistake, |mistake, weights| mistake.because(weights, "A weighted cross-entropy")),
    ]
}
