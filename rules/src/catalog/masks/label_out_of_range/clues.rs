//! Guesses how values out of range came about.

use std::collections::BTreeMap;

use super::levels::{colour_of, evident_ids};
use crate::engine::masks::advice::{Advice, listed_in_chinese, prose};
use crate::engine::masks::plan::Dataset;
use crate::engine::masks::scan::{MaskStats, Survey};
use crate::engine::masks::scheme::{LabelStep, Scheme, VOID};
use crate::engine::masks::{Label, Prose};
use crate::wording::{counted, listed};

const CITYSCAPES_CLASSES: usize = 19;
const CITYSCAPES_LAST_ID: i64 = 33;
const CITYSCAPES_ROAD_AND_CAR: [i64; 2] = [7, 26];

/// What is known of the datasets that read their values in one way.
pub(super) struct Clues<'s> {
    dataset: &'s Dataset,
    pub(super) scheme: &'s Scheme,
    /// Every stored value, with its pixels.
    values: BTreeMap<i64, u64>,
    /// The stored values that are out of range, in order.
    pub(super) strays: Vec<i64>,
    masks: usize,
    bad_masks: Vec<&'s MaskStats>,
}

impl<'s> Clues<'s> {
    pub(super) fn gather(survey: &'s Survey, dataset: &'s Dataset) -> Self {
        let scheme = &dataset.scheme;
        let mut values = BTreeMap::new();
        for (&value, amount) in
            survey.datasets().filter(|(other, _)| other.scheme == *scheme).flat_map(|(_, values)| values)
        {
            *values.entry(value).or_default() += amount;
        }
        let strays =
            values.keys().copied().filter(|&value| matches!(scheme.label(value), Label::OutOfRange(_)));
        let alike = Vec::from_iter(survey.plan.datasets.iter().filter(|other| other.scheme == *scheme));
        let masks =
            || survey.decoded().filter(|(record, _)| alike.iter().any(|other| other.is(record.dataset)));
        let bad_masks =
            masks().map(|(_, facts)| facts).filter(|facts| facts.out_of_range.is_some()).collect();
        Self { dataset, scheme, strays: strays.collect(), values, masks: masks().count(), bad_masks }
    }

    /// The likeliest reason. Those that the files themselves show come before those guessed from the values.
    pub(super) fn advice(&self) -> Advice {
        let reasons = [
            Self::wrapped,
            Self::encoding,
            Self::void_label,
            Self::cityscapes_ids,
            Self::grey_of_colours,
            Self::ids_from_one,
            Self::visible_levels,
            Self::blended_edges,
            Self::more_classes,
        ];
        reasons.iter().find_map(|reason| reason(self)).unwrap_or_else(|| self.stray())
    }

    fn wrapped(&self) -> Option<Advice> {
        let stored = self.strays.iter().find(|&&value| self.scheme.load(value).1)?;
        let cast = stored & 0xff;
        Some(Advice::new(
            prose!(
                "mmsegmentation casts masks to 8 bits, so {stored} silently becomes {cast}",
                "mmsegmentation 会把掩码截成 8 位，{stored} 会悄悄变成 {cast}"
            ),
            prose!(
                "Number the classes from 0 with no gaps, and save the masks with 8 bits",
                "从 0 开始给类别连续编号，并把掩码存为 8 位图像"
            ),
        ))
    }

    fn encoding(&self) -> Option<Advice> {
        if self.bad_masks.iter().all(|facts| facts.lossy) {
            return Some(Advice::new(
                prose!(
                    "JPEG compression invents values along every edge",
                    "JPEG 压缩会在边缘附近产生原本没有的像素值"
                ),
                prose!(
                    "Export the masks again as PNG, with one class id a pixel",
                    "重新导出 PNG 掩码，每个像素存一个类别编号"
                ),
            ));
        }
        if !self.bad_masks.iter().all(|facts| facts.stretched) {
            return None;
        }

        Some(Advice::new(
            prose!(
                "They are grey images of 2 or 4 bits, whose values are stretched to 0..255 when read",
                "这些掩码是 2 位或 4 位灰度图，读取时像素值会被拉伸到 0 至 255"
            ),
            prose!("Save the masks with 8 bits, or with a palette", "把掩码存为 8 位灰度图或调色板图像"),
        ))
    }

    /// 255 among proper classes. Beside 0 alone it is the foreground.
    fn void_label(&self) -> Option<Advice> {
        let is_void = self.strays.iter().all(|&value| self.scheme.load(value).0 == VOID);
        let index = self.scheme.ignore_index;
        if !is_void || self.classes_seen().count() < 2 {
            return None;
        }

        Some(Advice::new(
            prose!(
                "255 usually marks pixels with no label, but `ignore_index` is {index}",
                "255 通常表示未标注的像素，但 `ignore_index` 是 {index}"
            ),
            prose!("Give the loss `ignore_index=255`", "给损失函数设置 `ignore_index=255`")
                + self.flag_too("--ignore-index 255"),
        ))
    }

    fn cityscapes_ids(&self) -> Option<Advice> {
        let in_range = self.values.keys().all(|value| (0..=CITYSCAPES_LAST_ID).contains(value));
        let is_street =
            CITYSCAPES_ROAD_AND_CAR.iter().all(|id| self.values.contains_key(id)) && !self.is_rare();
        if self.scheme.classes != CITYSCAPES_CLASSES || !in_range || (self.strays.len() <= 2 && !is_street) {
            return None;
        }

        Some(Advice::new(
            prose!(
                "These look like Cityscapes `labelIds`, which go up to 33",
                "这些值像是 Cityscapes 的 `labelIds`，其编号最大到 33"
            ),
            prose!(
                "Convert them to `labelTrainIds`, and train on those files",
                "先转换成 `labelTrainIds`，再用转换后的文件训练"
            ),
        ))
    }

    fn grey_of_colours(&self) -> Option<Advice> {
        let all_fit = self.strays.iter().all(|&value| colour_of(value).is_some() && value > self.classes());
        if !all_fit {
            return None;
        }
        let first = *self.strays.first()?;
        let [red, green, blue] = colour_of(first)?;
        Some(Advice::new(
            prose!(
                "Colours were probably converted to grey: {first} is the grey level of ({red}, {green}, {blue})",
                "很可能是彩色掩码被转成了灰度图：{first} 正是 ({red}, {green}, {blue}) 的灰度值"
            ),
            prose!(
                "Keep a palette's indices, or replace each colour with its class id",
                "保留调色板索引，或把每种颜色替换成对应的类别编号"
            )
            .followed_by(self.map_hint()),
        ))
    }

    fn ids_from_one(&self) -> Option<Advice> {
        let from_one = self.strays == [self.classes()] && !self.values.contains_key(&0);
        if !from_one || self.scheme.reduces_zero() {
            return None;
        }
        let option = self.dataset.option("reduce_zero_label", "True");
        let place = self.dataset.origin.as_ref().map(|_| {
            prose!(" (in 0.x, `LoadAnnotations` needs it too)", "（0.x 中还要在 `LoadAnnotations` 里设置）")
        });
        Some(Advice::new(
            prose!(
                "0 never occurs, so the ids probably count from 1",
                "掩码中从未出现 0，类别编号很可能是从 1 开始的"
            ),
            prose!(
                "Subtract 1 from every id, which is what {option} does",
                "把所有编号减 1，{option} 的作用正是如此"
            ) + place.unwrap_or_default(),
        ))
    }

    fn visible_levels(&self) -> Option<Advice> {
        let spread = self.values.len() <= self.scheme.classes && self.classes_seen().all(|class| class == 0);
        if !spread || self.strays.first() <= Some(&self.classes()) {
            return None;
        }
        let (values, values_zh) = (listed(self.values.keys()), listed_in_chinese(self.values.keys()));
        let last = self.classes() - 1;
        Some(Advice::new(
            prose!(
                "The masks hold only {values}, probably grey levels chosen to be visible",
                "掩码中只有 {values_zh}，很可能是为了便于查看而选的灰度值"
            ),
            prose!("Save the classes as 0 to {last}", "把各类别存为 0 到 {last} 的编号")
                .followed_by(self.map_hint()),
        ))
    }

    /// Many values, which together cover few pixels.
    fn blended_edges(&self) -> Option<Advice> {
        let stray_pixels: u64 = self.strays.iter().map(|value| self.values[value]).sum();
        if self.strays.len() < 10 || stray_pixels >= self.values.values().sum::<u64>() / 10 {
            return None;
        }

        Some(Advice::new(
            prose!(
                "Many rare values suggest that edges were blended, by resizing or by anti-aliased drawing",
                "越界的值种类多、像素少，像是缩放或抗锯齿绘制在边缘产生的过渡值"
            ),
            prose!(
                "Export the masks again, and resize them only with nearest-neighbour interpolation",
                "重新导出掩码，缩放时只用最近邻插值"
            ),
        ))
    }

    /// The values carry on where the classes end, in too many files to be a slip.
    fn more_classes(&self) -> Option<Advice> {
        let (classes, needed) = (self.classes(), self.classes() + self.strays.len() as i64);
        let carries_on = self.strays.iter().map(|&value| self.scheme.load(value).0).eq(classes..needed);
        if !carries_on || self.is_rare() {
            return None;
        }
        let raise = if self.dataset.origin.is_some() {
            prose!(
                "Use `num_classes={needed}` on every head, with as many class names",
                "给每个头都设置 `num_classes={needed}`，并列出同样多的类别名"
            )
        } else {
            prose!("Give the model {needed} classes", "把模型的类别数改为 {needed}")
                + self.flag_too(&format!("--num-classes {needed}"))
        };
        let reduce = self.dataset.option("reduce_zero_label", "True");
        Some(match self.strays.len() {
            1 if !self.scheme.reduces_zero() => Advice::new(
                prose!(
                    "The masks have one class more than is declared: the background counts too",
                    "掩码中的类别比声明的多一个：背景也算一个类别"
                ),
                raise.followed_by(prose!(
                    "If 0 means unlabelled, use {reduce} instead",
                    "如果 0 表示未标注，则应改用 {reduce}"
                )),
            ),
            _ => Advice::new(
                prose!(
                    "The masks have {needed} classes, not {classes}",
                    "掩码中有 {needed} 个类别，而不是 {classes} 个"
                ),
                raise,
            ),
        })
    }

    fn stray(&self) -> Advice {
        if self.is_rare() {
            let count = self.masks - self.bad_masks.len();
            let others = if count == 1 { "mask is".to_owned() } else { counted(count, "mask") + " are" };
            return Advice::new(
                prose!(
                    "The other {others} in range, so this is probably a slip in annotation",
                    "其余 {count} 个掩码都没有越界，这很可能是个别的标注失误"
                ),
                prose!(
                    "Correct the pixels, or take the files out of the dataset",
                    "改正这些像素，或把这些文件移出数据集"
                ),
            );
        }
        let last = self.classes() - 1;
        Advice::new(
            prose!(
                "The masks probably number the classes in another way than the model",
                "掩码的类别编号方式很可能与模型不一致"
            ),
            prose!("Give each class an id from 0 to {last}", "给每个类别分配 0 到 {last} 之间的编号")
                .followed_by(self.map_hint()),
        )
    }

    fn is_rare(&self) -> bool {
        self.bad_masks.len() < self.masks && self.bad_masks.len() <= (self.masks / 20).max(1)
    }

    fn classes(&self) -> i64 {
        self.scheme.classes as i64
    }

    fn classes_seen(&self) -> impl Iterator<Item = usize> {
        self.values.keys().filter_map(|&value| match self.scheme.label(value) {
            Label::Class(class) => Some(class),
            Label::Ignored | Label::OutOfRange(_) => None,
        })
    }

    /// With no config, a change to the user's code must be repeated as a flag.
    fn flag_too(&self, flag: &str) -> Prose {
        match self.dataset.origin {
            Some(_) => Prose::default(),
            None => prose!(", and state that with `{flag}`", "，并在检查时用 `{flag}` 声明"),
        }
    }

    /// A guessed map would silence the finding and leave the masks wrong, so only an evident one is given.
    fn evident_map(&self) -> Option<String> {
        if self
            .scheme
            .steps
            .iter()
            .any(|step| matches!(step, LabelStep::ReduceZero { .. } | LabelStep::Subset(_)))
        {
            return None;
        }
        // The ignored value may be the last level, or mean what it says.
        let all = Vec::from_iter(self.values.keys().copied());
        let labelled = Vec::from_iter(all.iter().copied().filter(|&value| value != self.scheme.ignore_index));
        [all, labelled].into_iter().find_map(|levels| {
            let pairs = levels.iter().zip(evident_ids(&levels, self.scheme.classes)?).skip(1);
            Some(Vec::from_iter(pairs.map(|(level, id)| format!("{level}={id}"))).join(","))
        })
    }

    fn map_hint(&self) -> Prose {
        let map = self.evident_map().unwrap_or_else(|| "OLD=NEW,...".to_owned());
        prose!(
            "If your own dataset code already converts them, say so with `--map {map}`",
            "如果你的数据集代码已经做了转换，请用 `--map {map}` 声明"
        )
    }
}
