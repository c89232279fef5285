use std::path::Path;

use trainlint_analysis::workspace::{Disk, Files};
use trainlint_data::images::ImageFormat;

use crate::Rule;
use crate::engine::masks::Fault;
use crate::engine::masks::advice::{Advice, prose};
use crate::engine::masks::report::Affected;
use crate::engine::masks::scan::{Record, State, Survey};
use crate::engine::rule::rule;
use crate::wording::agree;

pub(super) static RULE: Rule = rule!("missing-mask", Error).on_masks(check);

fn check(survey: &Survey) -> Option<Fault> {
    let missing = || survey.records.iter().filter(|record| matches!(record.state, State::Missing));
    let detail = |record: &Record| format!("wanted for `{}`", file_name(record.sample.image.as_deref()));
    let affected = Affected::of_files(survey, missing().map(|record| (record, detail(record))))?;
    let summary = format!("{} {} not exist", affected.masks(), agree(affected.count(), "does", "do"));
    Some(affected.fault(&RULE, summary, advice(missing().next()?)))
}

fn advice(record: &Record) -> Advice {
    let mask = &record.sample.mask;
    if mask.iter().any(|part| part == ".ipynb_checkpoints") {
        let reason = prose!(
            "Jupyter keeps copies of opened images in `.ipynb_checkpoints`, and they are loaded too",
            "Jupyter 会把打开过的图像复制到 `.ipynb_checkpoints`，这些副本也会被当作样本加载"
        );
        return Advice::new(
            reason,
            prose!("Delete that folder from the images", "从图像目录中删除这个文件夹"),
        );
    }
    if mask.to_string_lossy().ends_with("_labelTrainIds.png")
        && !record.dataset.samples.iter().any(|it| it.mask.exists())
    {
        let reason = prose!(
            "`labelTrainIds` files are not part of the download",
            "下载的数据集里不含 `labelTrainIds` 文件"
        );
        return Advice::new(
            reason,
            prose!(
                "Make them with mmsegmentation's conversion script for this dataset, under `tools`",
                "用 mmsegmentation 的 `tools` 目录下该数据集的转换脚本生成它们"
            ),
        );
    }
    if file_name(Some(mask)) == record.dataset.origin.as_ref().map_or("", |origin| &origin.mask_suffix) {
        return Advice::new(
            prose!("A blank line of the split file names a sample too", "划分文件里的空行也会被当作一个样本"),
            prose!("Remove the blank lines", "删除这些空行"),
        );
    }
    let expected = file_name(Some(mask));
    match (other_suffix(record), mask.parent().is_some_and(Path::is_dir)) {
        (Some((name, suffix)), _) => Advice::new(
            prose!(
                "There is a `{name}` where `{expected}` is expected",
                "要找的是 `{expected}`，实际存在的却是 `{name}`"
            ),
            prose!(
                "Rename such files, or set `seg_map_suffix='{suffix}'` if all masks are named so",
                "给这些文件改名；如果所有掩码都这样命名，就设置 `seg_map_suffix='{suffix}'`"
            ),
        ),
        (None, true) => Advice::new(
            prose!(
                "A mask's name is its image's name, with `seg_map_suffix` in place of `img_suffix`",
                "掩码的文件名由图像的文件名得出：把 `img_suffix` 换成 `seg_map_suffix`"
            ),
            prose!(
                "Add the masks, or take their images out of the split",
                "补上掩码，或把对应的图像移出数据集"
            ),
        ),
        (None, false) => Advice::new(
            prose!("The folder does not exist either", "掩码所在的文件夹也不存在"),
            prose!("Correct the masks' folder in the config", "改正配置中掩码文件夹的路径"),
        ),
    }
}

/// A file that is named like the missing mask but for its suffix, and that suffix.
fn other_suffix(record: &Record) -> Option<(String, String)> {
    let (mask, image) = (&record.sample.mask, record.sample.image.as_ref());
    let expected = file_name(Some(mask));
    let stem = expected.strip_suffix(&record.dataset.origin.as_ref()?.mask_suffix)?;
    let is_taken = |path: &Path| record.dataset.samples.iter().any(|sample| sample.mask == path);
    Disk.list(mask.parent()?).into_iter().find_map(|(path, _)| {
        let name = file_name(Some(&path));
        let suffix = name.strip_prefix(stem).filter(|rest| rest.starts_with(['.', '_', '-']))?.to_owned();
        let is_candidate = ImageFormat::from_path(&path).is_ok() && Some(&path) != image && !is_taken(&path);
        is_candidate.then_some((name, suffix))
    })
}

fn file_name(path: Option<&Path>) -> String {
    path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned()
}
