//! Classes of the dataset for which one of the heads has no output.

use std::collections::BTreeSet;

use super::{RULE, affected, holding};
use crate::engine::masks::Fault;
use crate::engine::masks::advice::{Advice, listed_in_chinese, prose};
use crate::engine::masks::plan::Head;
use crate::engine::masks::report::Affected;
use crate::engine::masks::scan::Survey;
use crate::engine::masks::scheme::classes_of_head;
use crate::wording::{agree, listed};

pub(super) struct Overflow<'p> {
    affected: Affected<'p>,
    /// As stored.
    values: Vec<i64>,
    /// The smallest first, and never empty.
    heads: Vec<&'p Head>,
}

impl<'p> Overflow<'p> {
    pub(super) fn find(survey: &Survey<'p>) -> Option<Self> {
        let affected = affected(survey, |facts| &facts.past_heads)?;
        let dataset = affected.dataset();
        let values = survey.datasets().flat_map(|(other, values)| {
            let is_past = move |&value: &i64| other.heads_without(value).next().is_some();
            values.keys().copied().filter(move |value| other.scheme == dataset.scheme && is_past(value))
        });
        let values = Vec::from_iter(BTreeSet::from_iter(values));
        let is_exceeded = |head: &&Head| {
            values.iter().any(|&value| dataset.heads_without(value).any(|other| other.key == head.key))
        };
        let heads = dataset.origin.as_ref()?.small_heads.iter().filter(is_exceeded).collect();
        Some(Self { affected, values, heads })
    }

    pub(super) fn fault(self) -> Fault {
        let (head, advice) = (self.heads[0], self.advice());
        let summary = format!(
            "{} {} `{}={}` (0 to {})",
            holding(&self.affected, &self.values),
            agree(self.values.len(), "exceeds", "exceed"),
            head.key,
            head.num_classes,
            classes_of_head(head.num_classes) - 1,
        );
        Fault { location: Some(head.location.clone()), ..self.affected.fault(&RULE, summary, advice) }
    }

    pub(super) fn advice(&self) -> Advice {
        let classes = self.affected.dataset().scheme.classes;
        let Head { key, num_classes, .. } = self.heads[0];
        let settings = || self.heads.iter().map(|head| format!("`{}={classes}`", head.key));
        let (settings, settings_zh) = (listed(settings()), listed_in_chinese(settings()));
        Advice::new(
            prose!(
                "Each head computes its own loss on the {classes} classes, but `{key}` is {num_classes}, as when it is left at an inherited value",
                "每个头都要在这 {classes} 个类别上各自计算损失，而 `{key}` 只有 {num_classes}，可能是沿用了继承来的值"
            ),
            prose!("Set {settings}", "设置 {settings_zh}"),
        )
    }
}
