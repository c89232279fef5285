use std::collections::BTreeSet;

use trainlint_data::images::Channels;

use crate::Rule;
use crate::engine::masks::advice::{Advice, prose};
use crate::engine::masks::plan::Dataset;
use crate::engine::masks::report::Affected;
use crate::engine::masks::scan::{Survey, Values};
use crate::engine::masks::{Fault, Label};
use crate::engine::rule::rule;
use crate::wording::{agree, counted, listed};

pub(super) static RULE: Rule = rule!("foreground-ignored", Error).on_masks(check);

fn check(survey: &Survey) -> Option<Fault> {
    let datasets =
        Vec::from_iter(survey.datasets().filter(|(dataset, values)| applies(survey, dataset, values)));
    let is_affected = |dataset: &Dataset| datasets.iter().any(|(other, _)| other.is(dataset));
    let masks = survey.decoded().filter(|(record, facts)| facts.has_ignored && is_affected(record.dataset));
    let affected =
        Affected::of_files(survey, masks.map(|(record, _)| (record, "has ignored pixels".to_owned())))?;

    let &(dataset, values) = datasets.first()?;
    let scheme = &dataset.scheme;
    let (ignored, kept): (Vec<i64>, Vec<i64>) =
        values.keys().partition(|&&value| scheme.label(value) == Label::Ignored);
    let result = if kept.is_empty() {
        "no pixel is left to learn from"
    } else {
        "one class is left: the run reports a perfect score and learns nothing"
    };
    let (splits, all, after) = (affected.in_splits(), listed(values.keys()), scheme.after());
    let ignores = format!("{} {} ignored{after}", listed(&ignored), agree(ignored.len(), "is", "are"));
    let count = counted(affected.count(), "mask");
    let summary = format!("The masks{splits} hold only {all}, and {ignores} (in {count}), so {result}");
    Some(affected.fault(&RULE, summary, advice(dataset, &ignored, &kept)))
}

/// Whether some pixels of the dataset are ignored, and the rest are all background or all one class of two.
pub(super) fn applies(survey: &Survey, dataset: &Dataset, values: &Values) -> bool {
    let labels = BTreeSet::from_iter(values.keys().map(|&value| dataset.scheme.label(value)));
    let one_left = match *Vec::from_iter(labels) {
        // Benchmarks such as Cityscapes ship blank masks for their test split.
        [Label::Ignored] => dataset.origin.as_ref().is_none_or(|origin| origin.splits != ["test"]),
        [Label::Class(0), Label::Ignored] => true,
        [Label::Class(_), Label::Ignored] => dataset.scheme.classes == 2,
        _ => false,
    };
    // Masks of colours have no values, and may hold the other classes.
    let mut masks = survey.decoded().filter(|(record, _)| record.dataset.is(dataset));
    one_left && !masks.any(|(_, facts)| matches!(facts.channels, Channels::Colours(..)))
}

fn advice(dataset: &Dataset, ignored: &[i64], kept: &[i64]) -> Advice {
    let scheme = &dataset.scheme;
    let (index, option) = (scheme.ignore_index, dataset.option("ignore_index", 255));
    match *ignored {
        [0, ..] if scheme.reduces_zero() => Advice::new(
            prose!(
                "`reduce_zero_label` is for datasets in which 0 means unlabelled, but here 0 is the background",
                "`reduce_zero_label` 适用于 0 表示未标注的数据集，而这里的 0 是背景"
            ),
            match ignored.get(1) {
                Some(value) => prose!(
                    "Turn it off, and save the foreground as 1, not {value}",
                    "关闭该选项，并把前景存为 1，而不是 {value}"
                ),
                None => prose!(
                    "Turn it off, and count the background as a class",
                    "关闭该选项，并把背景算作一个类别"
                ),
            },
        ),
        [value] if (0..scheme.classes as i64).contains(&index) => Advice::new(
            prose!(
                "`ignore_index` is {index}, which is also one of the classes",
                "`ignore_index` 是 {index}，而它同时也是一个类别的编号"
            ),
            prose!("Use {option}, so that {value} is trained on", "改用 {option}，让 {value} 参与训练"),
        ),
        [value] if kept == [0] && scheme.classes == 2 => Advice::new(
            prose!(
                "The foreground was probably saved as {value} to make it visible",
                "很可能是为了便于查看，把前景存成了 {value}"
            ),
            prose!(
                "Save it as 1. If your own dataset code already converts it, say so with `--map {value}=1`",
                "把前景存为 1。如果你的数据集代码已经做了转换，请用 `--map {value}=1` 声明"
            ),
        ),
        [value] => Advice::new(
            prose!(
                "A class was probably saved as {value} to make it visible",
                "很可能是为了便于查看，把某个类别存成了 {value}"
            ),
            prose!(
                "Save it as its class id. If your own dataset code already converts it, say so with `--map {value}=ID`",
                "把它存为对应的类别编号。如果你的数据集代码已经做了转换，请用 `--map {value}=ID` 声明"
            ),
        ),
        _ => Advice::new(
            prose!(
                "The classes that the masks hold are the ones that are left out",
                "掩码中出现的类别恰好都被排除了"
            ),
            prose!("Keep at least two of the classes that occur", "至少保留两个实际出现的类别"),
        ),
    }
}
