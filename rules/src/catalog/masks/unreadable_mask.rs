use std::collections::BTreeSet;

use trainlint_data::images::{Library, Obstacle, Refusal};

use crate::engine::masks::Fault;
use crate::engine::masks::advice::{Advice, prose};
use crate::engine::masks::report::Affected;
use crate::engine::masks::scan::{State, Survey};
use crate::engine::rule::rule;
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("unreadable-mask", Error).on_masks(check);

fn check(survey: &Survey) -> Option<Fault> {
    let (mut obstacles, mut refusals, mut is_certain) = (BTreeSet::new(), BTreeSet::new(), false);
    let unreadable = survey.records.iter().filter_map(|record| match &record.state {
        State::Unreadable(obstacle, reason) => {
            obstacles.insert(*obstacle);
            is_certain = true;
            Some((record, reason.clone()))
        }
        State::Decoded(facts) => {
            let refusal = facts.refusal.as_ref()?;
            refusals.insert(refusal);
            // Of a plain folder, we only suppose that Pillow loads it.
            is_certain |= record.dataset.origin.is_some();
            let library = if record.dataset.library == Some(Library::OpenCv) { "OpenCV" } else { "Pillow" };
            Some((record, format!("{library} refuses it, as {refusal}")))
        }
        State::Missing => None,
    });
    let affected = Affected::of_files(survey, unreadable)?;
    let summary = format!("{} cannot be read", affected.masks());
    let mut of_refusals = Vec::from_iter(refusals.into_iter().map(refusal_advice));
    of_refusals.dedup();
    let advice = obstacles.into_iter().map(advice).chain(of_refusals).reduce(Advice::and)?;
    let severity = if is_certain { Severity::Error } else { Severity::Warning };
    Some(Fault { severity, ..affected.fault(&RULE, summary, advice) })
}

fn refusal_advice(refusal: &Refusal) -> Advice {
    match refusal {
        Refusal::TooManyPixels => Advice::new(
            prose!(
                "Pillow raises `DecompressionBombError` for an image of more than about 179 million pixels",
                "图像超过约 1.79 亿个像素时，Pillow 会抛出 `DecompressionBombError`"
            ),
            prose!(
                "Cut such masks into tiles, or set `PIL.Image.MAX_IMAGE_PIXELS = None` where they are loaded",
                "把这些掩码切成小块，或在加载掩码的代码中设置 `PIL.Image.MAX_IMAGE_PIXELS = None`"
            ),
        ),
        Refusal::BadChecksum(_) | Refusal::LargeChunk(_) => Advice::new(
            prose!(
                "Pillow refuses a PNG whose metadata is damaged or very large, although its pixels are whole",
                "PNG 的元数据损坏或过大时，即使像素完好，Pillow 也会拒绝读取"
            ),
            prose!("Export such masks again without their metadata", "重新导出这些掩码，不要附带元数据"),
        ),
        Refusal::PixelType(_) => Advice::new(
            prose!(
                "A TIFF can hold types of number that the library does not load, such as NumPy's 64-bit defaults",
                "TIFF 能保存加载库不支持的数值类型，例如 NumPy 默认的 64 位类型"
            ),
            prose!(
                "Save such masks as bytes, as with `tifffile.imwrite(path, tifffile.imread(path).astype('uint8'))`",
                "把这些掩码存为 8 位，例如用 `tifffile.imwrite(path, tifffile.imread(path).astype('uint8'))`"
            ),
        ),
    }
}

fn advice(obstacle: Obstacle) -> Advice {
    match obstacle {
        Obstacle::Damaged => Advice::new(
            prose!(
                "An interrupted copy or a full disk leaves files truncated or corrupt",
                "复制中断或磁盘写满都会留下不完整或损坏的文件"
            ),
            prose!(
                "Copy or export the damaged files again, or take them out of the dataset",
                "重新复制或导出损坏的文件，或把它们移出数据集"
            ),
        ),
        Obstacle::Inaccessible => Advice::new(
            prose!(
                "A broken link, a special file or a lack of permission keeps a mask from being opened",
                "链接失效、不是普通文件或没有读取权限，都会导致掩码打不开"
            ),
            prose!("Make each path lead to a file that you may read", "确保每个路径都指向有权读取的文件"),
        ),
        Obstacle::LfsPointer => Advice::new(
            prose!("The repository was cloned without its Git LFS files", "克隆仓库时没有下载 Git LFS 文件"),
            prose!("Run `git lfs pull`", "运行 `git lfs pull`"),
        ),
        Obstacle::Unsupported => Advice::new(
            prose!(
                "trainlint reads only the usual kinds of PNG, JPEG, TIFF and BMP; another format may be fine for training, but its values go unchecked",
                "trainlint 只能读取常见的 PNG、JPEG、TIFF 和 BMP；其他格式也许能正常训练，但无法检查像素值"
            ),
            prose!(
                "Convert such masks to PNG, as with `Image.open(path).save('mask.png')`, which keeps a palette's indices",
                "把这些掩码转成 PNG，例如用 `Image.open(path).save('mask.png')`，调色板索引会原样保留"
            ),
        ),
        Obstacle::NoImage => Advice::new(
            prose!(
                "A file in no known image format may be an array, such as `.npy`, or no mask at all",
                "无法识别为图像的文件可能是 `.npy` 之类的数组，也可能根本不是掩码"
            ),
            prose!(
                "Save arrays as PNG to check them, and leave other files out",
                "把数组存为 PNG 后再检查，并排除其他文件"
            ),
        ),
        Obstacle::TooLarge => Advice::new(
            prose!(
                "trainlint reads a mask of up to 256 MiB and 2^30 pixels",
                "trainlint 能读取的掩码最大为 256 MiB、2^30 个像素"
            ),
            prose!("Cut larger masks into tiles", "把更大的掩码切成小块"),
        ),
        Obstacle::TooManyValues => Advice::new(
            prose!(
                "So many different values suggest depths or instance ids, not classes",
                "不同的像素值这么多，存的可能是深度或实例编号，而不是类别"
            ),
            prose!("Export masks with one class id a pixel", "重新导出掩码，每个像素存一个类别编号"),
        ),
    }
}
