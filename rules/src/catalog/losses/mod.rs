//! What a loss is given.

mod activation_twice;
mod activations;
mod bce_under_autocast;
mod bce_without_sigmoid;
mod binary_target_range;
mod class_weight_length;
mod float_class_target;
mod ignore_index_mismatch;
mod inverted_dice;
mod loss_broadcasts;
mod masked_loss_empty;
mod missing_ignore_index;
mod nll_without_log_softmax;
mod oversized_head;
mod sigmoid_before_bce_logits;
mod softmax_before_cross_entropy;
mod softmax_wrong_axis;
mod swapped_loss_arguments;

use crate::Rule;

pub(super) const RULES: &[&Rule] = &[
    &activation_twice::RULE,
    &bce_under_autocast::RULE,
    &bce_without_sigmoid::RULE,
    &binary_target_range::RULE,
    &class_weight_length::RULE,
    &float_class_target::RULE,
    &ignore_index_mismatch::RULE,
    &inverted_dice::RULE,
    &loss_broadcasts::RULE,
    &masked_loss_empty::RULE,
    &missing_ignore_index::RULE,
    &nll_without_log_softmax::RULE,
    &oversized_head::RULE,
    &sigmoid_before_bce_logits::RULE,
    &softmax_before_cross_entropy::RULE,
    &softmax_wrong_axis::RULE,
    &swapped_loss_arguments::RULE,
];
