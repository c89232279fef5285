use trainlint_data::annotations::{Flaw, FlawKind, Format, Record};

use crate::engine::annotations::{Consumer, Dataset, Hits};
use crate::engine::masks::Fault;
use crate::engine::masks::advice::prose;
use crate::engine::rule::rule;
use crate::wording::{agree, listed_code};
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("malformed-annotation", Error).on_annotations(check);

const NAMED: usize = 4;

fn check(datasets: &[Dataset]) -> Vec<Fault> {
    [unparsed(datasets), lacking_fields(datasets)].into_iter().flatten().collect()
}

fn unparsed(datasets: &[Dataset]) -> Option<Fault> {
    let hits = Hits::of_flaws(datasets, |_, flaw| match &flaw.kind {
        FlawKind::Malformed(cause) => Some(cause),
        _ => None,
    });
    let (noun, reason, remedy) = if hits.first()?.is(Format::Yolo) {
        (
            "label line",
            prose!(
                "Ultralytics drops every image that has such a line",
                "Ultralytics 会丢弃含有这种行的整张图片"
            ),
            prose!(
                "Write each box as `class x_center y_center width height`, with spaces between the numbers",
                "每个框写成 `类别编号 中心x 中心y 宽 高`，数字之间用空格分隔"
            ),
        )
    } else {
        (
            "annotation file",
            prose!(
                "The file may have been moved, cut short or edited by hand",
                "文件可能被移走、没有写完整，或在手工修改时出了错"
            ),
            prose!(
                "Correct it at the place that is named, or export it again",
                "按提示的位置改正，或重新导出"
            ),
        )
    };
    let summary = format!("{} cannot be read", hits.counted(noun));
    hits.fault(&RULE, Severity::Error, summary, reason, remedy)
}

fn lacking_fields(datasets: &[Dataset]) -> Option<Fault> {
    let hits = Hits::of_flaws(datasets, |dataset, flaw| {
        needed_field(dataset, flaw).map(|field| format!("no valid `{field}`"))
    });
    let fields = indexmap::IndexSet::<_>::from_iter(datasets.iter().flat_map(|dataset| {
        dataset.annotations.flaws.iter().filter_map(move |flaw| needed_field(dataset, flaw))
    }));
    // COCO's own evaluation reads these, but a run may be scored in another way.
    let is_optional = |field: &&str| match hits.first().map(|dataset| dataset.consumer) {
        Some(Consumer::Yolox) => false,
        Some(Consumer::Mmdet) => *field == "iscrowd",
        _ => ["area", "iscrowd"].contains(field),
    };
    let severity = if fields.iter().all(is_optional) { Severity::Warning } else { Severity::Error };
    let remedy = if fields.iter().all(|field| ["area", "iscrowd"].contains(field)) {
        prose!(
            "Give every annotation `iscrowd: 0`, and an `area` of its width times its height",
            "给每条标注补上 `iscrowd: 0`，并把 `area` 设为宽乘以高"
        )
    } else {
        prose!("Write them for every record, with numbers unquoted", "给每条记录补全这些字段，数字不要加引号")
    };
    let (verb, fields) = (agree(hits.count, "is", "are"), listed_code(NAMED, fields));
    let summary = format!("{} {verb} missing or of the wrong type: {fields}", hits.counted("field"));
    let reason = prose!(
        "The converter probably left them out, but loading or evaluation reads them",
        "多半是转换脚本漏写了，而加载数据或评估时会读取它们"
    );
    hits.fault(&RULE, severity, summary, reason, remedy)
}

fn needed_field(dataset: &Dataset, flaw: &Flaw) -> Option<&'static str> {
    let FlawKind::Lacks(field) = flaw.kind else { return None };
    let is_needed = match (dataset.consumer, field) {
        (Consumer::Other, "file_name") => dataset.image_folder.is_some(),
        (Consumer::Other, _) => false,
        // mmdetection passes over an object without a name, as it does one of another class.
        (Consumer::Mmdet, "name") => !matches!(flaw.place.record, Record::Object(_)),
        (Consumer::Mmdet, "iscrowd") => dataset.is_split("val") || dataset.is_split("test"),
        // YOLOX makes a name from the id.
        (Consumer::Yolox, "file_name") => false,
        _ => true,
    };
    is_needed.then_some(field)
}
