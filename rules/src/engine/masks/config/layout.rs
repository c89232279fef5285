//! Where a dataset's files lie, and which mask belongs to which image.

use std::path::{Path, PathBuf};

use trainlint_analysis::frameworks::openmmlab::{Dataset, Node, Split};
use trainlint_analysis::source::guess_encoding;
use trainlint_analysis::workspace::{Disk, Files};

use crate::engine::masks::plan::{Options, Sample, ends_with, files_under};

/// The paths hold `data_root`, and may still be relative.
pub(super) struct DatasetPaths {
    masks: PathBuf,
    pub(super) mask_suffix: String,
    /// `None` if the dataset's class pairs its files in a way that is not known.
    pub(super) images: Option<Images>,
}

pub(super) struct Images {
    folder: PathBuf,
    pub(super) suffix: String,
    /// A file that names one sample a line.
    list: Option<PathBuf>,
    /// 0.x replaces the suffix wherever it occurs in the path, and 1.x only at the end.
    replaces_everywhere: bool,
}

impl Images {
    pub(super) fn folder(&self, start: &Path) -> PathBuf {
        under(start, &self.folder)
    }

    pub(super) fn list(&self, start: &Path) -> Option<PathBuf> {
        self.list.as_ref().map(|list| under(start, list)).filter(|list| !list.is_dir())
    }
}

impl DatasetPaths {
    pub(super) fn names_masks(dataset: &Node) -> bool {
        let folder = dataset.get("ann_dir").or_else(|| dataset.get("data_prefix")?.get("seg_map_path"));
        folder.is_some_and(|folder| !folder.value.is_none())
    }

    /// One for each folder or split file, of which 0.x takes lists. The error says what is unknown.
    pub(super) fn all_of(dataset: &Dataset, options: &Options) -> Result<Vec<Self>, String> {
        let (node, facts) = (&dataset.node, &dataset.facts);
        let is_old = node.get("ann_dir").is_some();
        let (images, masks, lists) = match node.get("data_prefix").filter(|_| !is_old) {
            Some(prefix) => {
                (texts(&prefix, "img_path")?, texts(&prefix, "seg_map_path")?, texts(node, "ann_file")?)
            }
            None => (texts(node, "img_dir")?, texts(node, "ann_dir")?, texts(node, "split")?),
        };
        let root = PathBuf::from(texts(node, "data_root")?.pop().unwrap_or_default());
        let image_suffix = texts(node, "img_suffix")?.pop().or(facts.img_suffix.as_deref());
        let mask_suffix = match &options.suffix {
            Some(suffix) => suffix,
            None => {
                texts(node, "seg_map_suffix")?.pop().or(facts.seg_map_suffix.as_deref()).unwrap_or(".png")
            }
        };

        let layout = |index: usize| {
            let path = |texts: &[&str]| texts.get(index).or(texts.first()).map(|text| root.join(text));
            let images = path(&images).zip(image_suffix).filter(|_| !facts.own_listing);
            let images = images.map(|(folder, suffix)| Images {
                folder,
                suffix: suffix.to_owned(),
                list: path(&lists).filter(|_| lists != [""]),
                replaces_everywhere: is_old,
            });
            Some(Self { masks: path(&masks)?, mask_suffix: mask_suffix.to_owned(), images })
        };
        Ok((0..images.len().max(lists.len()).max(masks.len())).filter_map(layout).collect())
    }

    /// The folder of the masks, for a run that is started in `start`.
    pub(super) fn masks(&self, start: &Path) -> PathBuf {
        under(start, &self.masks)
    }

    pub(super) fn exists_under(&self, start: &Path) -> bool {
        self.masks(start).is_dir() || self.images.as_ref().is_some_and(|it| it.folder(start).is_dir())
    }

    /// What is left out or done otherwise than the framework does it is told in `notes`.
    pub(super) fn samples(&self, start: &Path, split: Split, notes: &mut Vec<String>) -> Vec<Sample> {
        let folder = self.masks(start);
        let unknown = || "the way in which its class finds files is not known".to_owned();
        let paired = self.images.as_ref().ok_or_else(unknown).and_then(|it| self.pair(it, start, notes));
        let samples = paired.unwrap_or_else(|reason| {
            let masks = if folder.is_dir() { files_under(&folder, false, notes) } else { Vec::new() };
            let masks = masks.into_iter().filter(|mask| ends_with(mask, &self.mask_suffix));
            let samples = Vec::from_iter(masks.map(|mask| Sample { mask, image: None }));
            let files = format!("file ending in `{}` under {}", self.mask_suffix, folder.display());
            notes.push(match samples.len() {
                0 => format!("{reason}, and there is no {files}"),
                _ => format!("{reason}, so every {files} is read, without its image"),
            });
            samples
        });
        // Many benchmarks keep the masks of their test split back.
        if split == Split::Test && !samples.is_empty() && !samples.iter().any(|sample| sample.mask.exists()) {
            notes.push(format!("not checked, as none of its masks is in {}", folder.display()));
            return Vec::new();
        }
        samples
    }

    fn pair(&self, images: &Images, start: &Path, notes: &mut Vec<String>) -> Result<Vec<Sample>, String> {
        let (image_folder, mask_folder) = (images.folder(start), self.masks(start));
        let sample = |image: &str, mask: &str| Sample {
            mask: under(&mask_folder, Path::new(mask)),
            image: Some(under(&image_folder, Path::new(image))),
        };
        if let Some(list) = images.list(start) {
            let named = |name: &String| {
                sample(&format!("{name}{}", images.suffix), &format!("{name}{}", self.mask_suffix))
            };
            let samples = Vec::from_iter(lines_of(&list)?.iter().map(named));
            return if samples.is_empty() {
                Err(format!("{} is empty", list.display()))
            } else {
                Ok(samples)
            };
        }

        let files = if image_folder.is_dir() { files_under(&image_folder, true, notes) } else { Vec::new() };
        let paired = files.iter().filter(|file| ends_with(file, &images.suffix)).filter_map(|file| {
            let relative = file.strip_prefix(&image_folder).ok()?;
            let Some(name) = relative.to_str() else {
                notes.push(format!("passed over {}, whose name is not UTF-8", file.display()));
                return None;
            };
            Some(if images.replaces_everywhere {
                sample(name, &name.replace(&images.suffix, &self.mask_suffix))
            } else {
                sample(name, &format!("{}{}", name.strip_suffix(&images.suffix)?, self.mask_suffix))
            })
        });
        match Vec::from_iter(paired) {
            samples if samples.is_empty() => {
                Err(format!("no image under {} ends in `{}`", image_folder.display(), images.suffix))
            }
            samples => Ok(samples),
        }
    }
}

/// The string or the list of strings under `key`. Empty if there is none.
fn texts<'c>(dict: &Node<'c>, key: &str) -> Result<Vec<&'c str>, String> {
    let unknown = || format!("`{dict}.{key}` cannot be worked out without running the config");
    if dict.get(key).is_none() && !dict.lacks(key) {
        return Err(unknown());
    }
    dict.each(key).iter().map(|node| node.value.as_str().ok_or_else(unknown)).collect()
}

/// Drops each `.`, but keeps `..`, which may follow a link: `data` often is one.
fn under(start: &Path, path: &Path) -> PathBuf {
    start.join(path).components().collect()
}

/// The stripped lines of a split file or a class list. A blank one names a sample too, as it does in training.
pub(super) fn lines_of(file: &Path) -> Result<Vec<String>, String> {
    let bytes = Disk.read(file).map_err(|error| format!("{} cannot be read: {error}", file.display()))?;
    // A byte order mark stays, since the frameworks take it for a part of the first name.
    let (text, _) = guess_encoding(&bytes).decode_without_bom_handling(&bytes);
    Ok(text.lines().map(|line| line.trim().to_owned()).collect())
}
