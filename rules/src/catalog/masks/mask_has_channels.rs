use std::collections::BTreeSet;

use trainlint_data::images::{Channels, Colour};

use crate::Rule;
use crate::engine::masks::Fault;
use crate::engine::masks::advice::{Advice, listed_in_chinese, prose};
use crate::engine::masks::report::Affected;
use crate::engine::masks::scan::Survey;
use crate::engine::rule::rule;
use crate::wording::{agree, listed};

pub(super) static RULE: Rule = rule!("mask-has-channels", Error).on_masks(check);

fn check(survey: &Survey) -> Option<Fault> {
    let (mut colours, mut has_palette, mut has_equal) = (BTreeSet::new(), false, false);
    let layered = survey.decoded().filter_map(|(record, facts)| match &facts.channels {
        Channels::One => None,
        Channels::Equal(count) => {
            has_equal = true;
            let detail = format!("{}, with equal channels", layout(*count));
            Some((record, if *count == 2 { "grey with alpha".to_owned() } else { detail }))
        }
        Channels::Palette => {
            has_palette = true;
            Some((record, "a palette, which OpenCV turns into colours".to_owned()))
        }
        Channels::Colours(count, seen) => {
            colours.extend(seen);
            Some((record, format!("{}, with colours", layout(*count))))
        }
    });
    let affected = Affected::of_files(survey, layered)?;
    let has = agree(affected.count(), "has", "have");
    let summary =
        format!("{} {has} several channels, where the loss takes one class id a pixel", affected.masks());
    let advice = match (has_equal || !colours.is_empty(), has_palette) {
        (true, true) => stored_advice(colours).and(palette_advice()),
        (true, false) => stored_advice(colours),
        (false, _) => palette_advice(),
    };
    Some(affected.fault(&RULE, summary, advice))
}

fn palette_advice() -> Advice {
    Advice::new(
        prose!(
            "With `imdecode_backend='cv2'`, a palette image loads as its colours and not as its class ids",
            "设置 `imdecode_backend='cv2'` 后，调色板图像读出来的是颜色，而不是类别编号"
        ),
        prose!(
            "Remove `imdecode_backend` where the masks are loaded, so that Pillow reads the ids",
            "去掉加载掩码处的 `imdecode_backend`，改由 Pillow 读出类别编号"
        ),
    )
}

/// For files that hold several channels, with the `colours` in them that are not grey.
fn stored_advice(colours: BTreeSet<Colour>) -> Advice {
    if colours.is_empty() {
        Advice::new(
            prose!(
                "The channels are equal, apart from any alpha, so one of them holds all there is",
                "除 alpha 通道外，各通道完全相同，一个通道就包含了全部信息"
            ),
            prose!(
                "Save only the first channel, as `Image.open(path).getchannel(0)` gives it",
                "只保存第一个通道，可以用 `Image.open(path).getchannel(0)` 取出"
            ),
        )
    } else {
        let show = |[red, green, blue]: Colour| format!("({red}, {green}, {blue})");
        let colours = Vec::from_iter(colours.into_iter().take(Channels::MAX_COLOURS).map(show));
        let (colours, colours_zh) = (listed(&colours), listed_in_chinese(&colours));
        Advice::new(
            prose!("The pixels are colours, such as {colours}", "像素里存的是颜色，例如 {colours_zh}"),
            prose!(
                "Replace each colour with its class id and save one channel; converting to grey does not give ids",
                "把每种颜色替换成对应的类别编号，再存为单通道图像；直接转成灰度图得不到类别编号"
            ),
        )
    }
}

fn layout(channels: usize) -> String {
    match channels {
        3 => "RGB".to_owned(),
        4 => "RGBA".to_owned(),
        _ => format!("{channels} bands"),
    }
}
