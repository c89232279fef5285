use std::collections::BTreeSet;

use trainlint_data::images::{Channels, Colour};

use crate::Rule;
use crate::engine::masks::Fault;
use crate::engine::masks::advice::{Advice, listed_in_chinese, prose};
use crate::engine::masks::report::Evidence;
use crate::engine::masks::scan::Survey;
use crate::engine::rule::rule;
use crate::wording::{agree, listed};

pub(super) static RULE: Rule = rule!("mask-has-channels", Error).on_masks(check);

fn check(survey: &Survey) -> Option<Fault> {
    let mut colours = BTreeSet::new();
    let layered = survey.decoded().filter_map(|(record, facts)| match &facts.channels {
        Channels::One => None,
        Channels::Equal(2) => Some((record, "grey with alpha".to_owned())),
        Channels::Equal(count) => Some((record, format!("{}, with equal channels", layout(*count)))),
        Channels::Colours(count, seen) => {
            colours.extend(seen);
            Some((record, format!("{}, with colours", layout(*count))))
        }
    });
    let evidence = Evidence::of_files(survey, layered)?;
    let has = agree(evidence.count(), "has", "have");
    let summary =
        format!("{} {has} several channels, where the loss takes one class id a pixel", evidence.masks());
    let advice = if colours.is_empty() {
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
    };
    Some(evidence.fault(&RULE, summary, advice))
}

fn layout(channels: usize) -> String {
    match channels {
        3 => "RGB".to_owned(),
        4 => "RGBA".to_owned(),
        _ => format!("{channels} bands"),
    }
}
