use crate::Rule;
use crate::engine::masks::Fault;
use crate::engine::masks::advice::{Advice, prose};
use crate::engine::masks::report::Affected;
use crate::engine::masks::scan::Survey;
use crate::engine::rule::rule;
use crate::wording::agree;

pub(super) static RULE: Rule = rule!("mask-size-mismatch", Error).on_masks(check);

fn check(survey: &Survey) -> Option<Fault> {
    let mut all_turned = true;
    let mismatched = survey.decoded().filter_map(|(record, facts)| {
        let header = facts.image?;
        let turned = header.sideways && record.dataset.origin.as_ref()?.turns_images;
        let image = if turned { header.size.turned() } else { header.size };
        if image == facts.size {
            return None;
        }
        all_turned &= header.size == facts.size;
        let how = if turned { " once its EXIF orientation is applied" } else { "" };
        Some((record, format!("{}, but its image is {image}{how}", facts.size)))
    });
    let affected = Affected::of_files(survey, mismatched)?;
    let differ =
        agree(affected.count(), "differs in size from its image", "differ in size from their images");
    let summary = format!("{} {differ}", affected.masks());
    let advice = if all_turned {
        Advice::new(
            prose!(
                "The images have an EXIF orientation, so they are turned when loaded and the masks are not",
                "图像带有 EXIF 方向信息，加载时会被旋转，而掩码不会"
            ),
            prose!(
                "Remove the orientation from the images, or turn the masks to match",
                "去掉图像的方向信息，或把掩码旋转到相同方向"
            ),
        )
    } else {
        Advice::new(
            prose!(
                "The images or the masks were probably resized or cropped without the others",
                "很可能只缩放或裁剪了图像和掩码中的一方"
            ),
            prose!(
                "Export the masks at the size of their images, or resize them with nearest-neighbour interpolation",
                "按图像的尺寸重新导出掩码，或用最近邻插值缩放掩码"
            ),
        )
    };
    Some(affected.fault(&RULE, summary, advice))
}
