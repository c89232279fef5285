//! The other heads that take a dataset's labels.

use trainlint_analysis::config::Config;
use trainlint_analysis::frameworks::openmmlab::{Node, Setup};

use super::location;
use crate::engine::masks::plan::Head;
use crate::engine::masks::scheme::{VOID, classes_of_head};

/// The heads that are trained on class labels and have fewer than `classes`, the smallest first.
pub(super) fn smaller_than<'c>(classes: usize, setup: &Setup<'c>, config: &Config) -> Vec<Head> {
    // A loss of the project's own may turn the labels into something else, such as edges.
    let has_known_losses = |head: &Node| {
        let is_known = |loss: &Node| loss.type_name().is_some_and(|name| setup.facts.has_type(name));
        head.each("loss_decode").iter().all(is_known)
    };
    let heads = setup.pixel_heads().filter(|head| setup.is_main_or_alike(head) && has_known_losses(head));
    let mut heads = Vec::from_iter(heads.filter_map(|head| {
        let count = head.int("num_classes")?;
        Some(Head {
            key: count.node.to_string(),
            num_classes: usize::try_from(count.value)
                .ok()
                .filter(|&count| classes_of_head(count) < classes)?,
            ignore_index: head.int_or("ignore_index", VOID)?.value,
            location: location(config, &count.node),
        })
    }));
    heads.sort_by_key(|head| head.num_classes);
    heads
}
