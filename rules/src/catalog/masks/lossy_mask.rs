use trainlint_data::images::ImageFormat;

use crate::Rule;
use crate::engine::masks::Fault;
use crate::engine::masks::advice::{Advice, prose};
use crate::engine::masks::report::Affected;
use crate::engine::masks::scan::Survey;
use crate::engine::rule::rule;
use crate::wording::agree;

pub(super) static RULE: Rule = rule!("lossy-mask", Warning).on_masks(check);

fn check(survey: &Survey) -> Option<Fault> {
    let lossy = survey.decoded().filter(|(_, facts)| facts.lossy).map(|(record, _)| {
        let named_so =
            matches!(ImageFormat::from_path(&record.sample.mask), Ok(ImageFormat::Jpeg | ImageFormat::Tiff));
        (record, if named_so { "JPEG data" } else { "JPEG data, despite its name" }.to_owned())
    });
    let affected = Affected::of_files(survey, lossy)?;
    let summary = format!("{} {} stored as JPEG", affected.masks(), agree(affected.count(), "is", "are"));
    let advice = Advice::new(
        prose!(
            "JPEG compression alters the values along every edge, into other classes or into none",
            "JPEG 压缩会改变边缘附近的像素值，使它们变成别的类别，或不属于任何类别"
        ),
        prose!(
            "Export the masks again from the annotations, as PNG; converting these files would keep the damage",
            "从原始标注重新导出 PNG 掩码；直接转换现有文件无法恢复已被改变的像素"
        ),
    );
    Some(affected.fault(&RULE, summary, advice))
}
