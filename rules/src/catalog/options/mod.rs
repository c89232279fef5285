//! Settings of a run that do not do what they say.

mod bool_flag;
mod endless_epoch;
mod ignored_setting;
mod repeated_key;
mod schedule_does_not_fit;
mod scheduler_never_stepped;
mod scheduler_wrong_rate;
mod unread_key;
mod weights_not_loaded;

use crate::Rule;

pub(super) const RULES: &[&Rule] = &[
    &bool_flag::RULE,
    &endless_epoch::RULE,
    &ignored_setting::RULE,
    &repeated_key::RULE,
    &schedule_does_not_fit::RULE,
    &scheduler_never_stepped::RULE,
    &scheduler_wrong_rate::RULE,
    &unread_key::RULE,
    &weights_not_loaded::RULE,
];
