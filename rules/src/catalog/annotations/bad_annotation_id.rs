use trainlint_data::annotations::{FlawKind, Format, Id};

use crate::engine::annotations::{Consumer, Dataset, Hits};
use crate::engine::masks::Fault;
use crate::engine::masks::advice::prose;
use crate::engine::rule::rule;
use crate::wording::agree;
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("bad-annotation-id", Error).on_annotations(check);

fn check(datasets: &[Dataset]) -> Vec<Fault> {
    [repeated(datasets), unknown_categories(datasets), unknown_images(datasets)]
        .into_iter()
        .flatten()
        .collect()
}

fn repeated(datasets: &[Dataset]) -> Option<Fault> {
    let hits = Hits::of_flaws(datasets, |_, flaw| match &flaw.kind {
        FlawKind::RepeatedId(id) => Some(format!("the id {id} is taken")),
        _ => None,
    });
    let severity = if hits.first()?.consumer == Consumer::Other {
        hits.unless_rare(Severity::Warning)
    } else {
        Severity::Error
    };
    let summary =
        format!("{} {} the id of an earlier one", hits.counted("record"), agree(hits.count, "has", "have"));
    let reason = prose!(
        "Files were probably merged, or the count starts again for each image; pycocotools keeps only the last",
        "多半是合并过文件，或每张图片都重新开始编号；pycocotools 只保留最后一条"
    );
    let remedy = prose!("Number the records through the whole file", "在整个文件范围内统一编号");
    hits.fault(&RULE, severity, summary, reason, remedy)
}

fn unknown_categories(datasets: &[Dataset]) -> Option<Fault> {
    let declares = |dataset: &&Dataset| {
        dataset.is(Format::Coco) && dataset.annotations.classes.first().is_some_and(|class| class.is_declared)
    };
    let hits = Hits::of_objects(
        datasets.iter().filter(declares),
        |dataset, object| !dataset.class_of(object).is_declared,
        |dataset, object| format!("`category_id` is {}", dataset.class_of(object).id),
    );
    let dataset = hits.first()?;
    let stray = &dataset.annotations.classes.iter().find(|class| !class.is_declared)?.id;
    let reason = match stray {
        Id::Whole(0) => prose!(
            "The annotations probably count from 0 and the categories from 1, which shifts every class",
            "多半是标注从 0 开始编号，而 `categories` 从 1 开始，所有类别都会错位"
        ),
        Id::Whole(_) => prose!(
            "No category has the id {stray}, so such boxes are dropped, or stop the run",
            "没有 id 为 {stray} 的类别，这些框会被丢弃，或导致报错"
        ),
        Id::Text(_) => prose!("{stray} is text, which equals no number", "{stray} 是字符串，不等于任何数字"),
    };
    let severity = if dataset.consumer == Consumer::Yolox {
        Severity::Error
    } else {
        hits.unless_rare(Severity::Warning)
    };
    let verb = agree(hits.count, "has", "have");
    let summary =
        format!("{} {verb} a `category_id` that is not in `categories`", hits.counted("annotation"));
    let remedy = prose!("Use the ids of `categories` in the annotations", "让标注使用 `categories` 中的 id");
    hits.fault(&RULE, severity, summary, reason, remedy)
}

fn unknown_images(datasets: &[Dataset]) -> Option<Fault> {
    let hits = Hits::of_flaws(datasets, |_, flaw| match &flaw.kind {
        FlawKind::UnknownImage(id) => Some(format!("`image_id` is {id}")),
        _ => None,
    });
    let verb = agree(hits.count, "has", "have");
    let summary = format!("{} {verb} an `image_id` that is not in `images`", hits.counted("annotation"));
    let reason = prose!(
        "Such boxes are never used. The images may have been numbered again, or one side writes its ids as text",
        "这些框不会被用到。可能是图片重新编过号，或有一边把 id 写成了字符串"
    );
    let remedy = prose!(
        "Use the ids of `images` in the annotations, or remove those that are left over",
        "让标注使用 `images` 中的 id，或删除多余的标注"
    );
    let severity = hits.unless_rare(Severity::Warning);
    hits.fault(&RULE, severity, summary, reason, remedy)
}
