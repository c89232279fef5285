//! Which files make up a VOC or a YOLO dataset, and which image goes with each.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use trainlint_data::annotations::{Annotations, voc, yolo};
use trainlint_data::file;

use super::{Consumer, Dataset};
use crate::engine::masks::plan::files_under;

const IMAGE_EXTENSIONS: &str = "avif bmp dng heic heif jp2 jpeg jpg mpo pfm png tif tiff webp";
/// labelImg writes the names of the classes beside the labels.
pub(crate) const CLASS_LIST: &str = "classes.txt";

pub(crate) fn files_with(extension: &str, folder: &Path) -> Vec<PathBuf> {
    let mut files = files_under(folder, false, &mut Vec::new());
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files
}

pub(crate) fn images_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = files_under(folder, false, &mut Vec::new());
    files.retain(|file| is_image(file));
    files
}

fn is_image(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    IMAGE_EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known))
}

/// The lines that are not blank, trimmed.
pub(crate) fn lines_of(list: &Path) -> Option<Vec<String>> {
    let text = file::read_text(list).ok().filter(|text| !text.contains(char::REPLACEMENT_CHARACTER))?;
    Some(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect())
}

/// The samples that a list of `ImageSets` names. The frameworks take every image to end in `.jpg`.
pub(crate) fn voc_of_list(list: &Path, folder: &Path, images: Option<&Path>) -> Option<Annotations> {
    let sample =
        |id| (folder.join(format!("{id}.xml")), images.map(|images| images.join(format!("{id}.jpg"))));
    Some(voc::read(lines_of(list)?.into_iter().map(sample)))
}

/// Each file goes with the image of its name under `images`, if that folder has any.
pub(crate) fn voc_of_files(files: Vec<PathBuf>, images: &Path) -> Annotations {
    let by_stem = |image: PathBuf| Some((image.file_stem()?.to_owned(), image));
    let found = FxHashMap::from_iter(images_under(images).into_iter().filter_map(by_stem));
    let image_of = |file: &Path| {
        let expected = images.join(file.with_extension("jpg").file_name()?);
        found.get(file.file_stem()?).cloned().or((!found.is_empty()).then_some(expected))
    };
    voc::read(files.into_iter().map(|file| (file.clone(), image_of(&file))))
}

/// The images of a folder or a list file, with the labels that Ultralytics looks for.
pub(crate) fn yolo_of_images(images: &Path, consumer: Consumer) -> Option<Dataset> {
    let found = if images.is_dir() { images_under(images) } else { listed_images(images)? };
    let labels_of = |image: &Path| renamed(image, "images", "labels").with_extension("txt");
    let annotations = yolo::read(found.into_iter().map(|image| (labels_of(&image), Some(image))));
    let mut orphans = Vec::new();
    if images.is_dir() {
        let paired = FxHashSet::from_iter(&annotations.files);
        orphans = label_files(&renamed(images, "images", "labels"));
        orphans.retain(|file| !paired.contains(file) && yolo::is_yolo(file));
    }
    (!annotations.images.is_empty()).then(|| Dataset { orphans, ..Dataset::new(annotations, consumer) })
}

/// A folder of labels, with its images if they are where Ultralytics would have them.
pub(crate) fn yolo_of_labels(folder: &Path) -> Dataset {
    let images = Some(renamed(folder, "labels", "images")).filter(|images| images.is_dir());
    images.and_then(|images| yolo_of_images(&images, Consumer::Nobody)).unwrap_or_else(|| {
        Dataset::new(yolo::read(label_files(folder).into_iter().map(|file| (file, None))), Consumer::Nobody)
    })
}

fn label_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = files_with("txt", folder);
    files.retain(|file| !file.ends_with(CLASS_LIST));
    files
}

/// `None` if a line is relative to the working folder, which a run may have changed.
fn listed_images(list: &Path) -> Option<Vec<PathBuf>> {
    let resolved = |line: &String| match line.strip_prefix("./") {
        Some(relative) => Some(list.parent()?.join(relative)),
        None => Some(PathBuf::from(line)).filter(|path| path.is_absolute()),
    };
    lines_of(list)?.iter().filter(|line| is_image(Path::new(line))).map(resolved).collect()
}

/// The path with the last of its parts that is `old` replaced.
fn renamed(path: &Path, old: &str, new: &str) -> PathBuf {
    let mut parts = Vec::from_iter(path);
    if let Some(part) = parts.iter_mut().rfind(|part| **part == old) {
        *part = new.as_ref();
    }
    parts.into_iter().collect()
}
