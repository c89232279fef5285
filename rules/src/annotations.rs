//! Checks the annotations of a detection dataset alone, with no run that reads them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use trainlint_data::annotations::{FlawKind, Format, Id, coco, voc, yolo};

use crate::all_rules;
use crate::engine::annotations::samples::{self, CLASS_LIST, files_with};
use crate::engine::annotations::{Consumer, Dataset};
use crate::engine::masks::Fault;
use crate::wording::counted;

/// So many files are tried before a folder is taken not to be of a format.
const TRIED_FILES: usize = 200;

#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    pub images: usize,
    /// In the order of their ids.
    pub classes: Vec<ClassRow>,
    /// At most one for each kind.
    pub faults: Vec<Fault>,
    /// What could not be checked, and why.
    pub notes: Vec<String>,
}

#[derive(Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct ClassRow {
    pub id: Option<i64>,
    pub name: Option<String>,
    /// The images that have a box of the class.
    pub images: usize,
    pub boxes: usize,
}

impl Report {
    pub fn boxes(&self) -> usize {
        self.classes.iter().map(|row| row.boxes).sum()
    }
}

/// Checks COCO files, VOC folders and YOLO folders. `None` unless each of the absolute `paths` is one of those.
pub fn scan(paths: &[PathBuf], class_count: Option<usize>) -> Option<Report> {
    let mut datasets = Vec::new();
    for path in paths {
        // Masks may lie beside annotations, and it takes a count to check them.
        if class_count.is_some() && !samples::images_under(path).is_empty() {
            return None;
        }
        datasets.extend(datasets_at(path)?);
    }
    for dataset in &mut datasets {
        dataset.class_count = class_count.map(|count| (count, None));
    }
    Some(Report {
        images: datasets.iter().map(|dataset| dataset.annotations.images.len()).sum(),
        classes: rows(&datasets),
        faults: faults(&datasets),
        notes: datasets
            .iter()
            .flat_map(|dataset| [unread_files(dataset), unseen_images(dataset)])
            .flatten()
            .collect(),
    })
}

/// Whether a file holds COCO annotations, rather than a config in JSON.
pub fn is_coco_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json") && coco::is_coco(path)
}

pub(crate) fn faults(datasets: &[Dataset]) -> Vec<Fault> {
    all_rules().filter_map(|rule| rule.annotations).flat_map(|check| check(datasets)).collect()
}

fn datasets_at(path: &Path) -> Option<Vec<Dataset>> {
    if path.is_dir()
        && let Some(dataset) = voc_at(path).or_else(|| yolo_at(path))
    {
        return Some(vec![dataset]);
    }
    let files = files_with("json", path).into_iter().take(TRIED_FILES).filter(|file| coco::is_coco(file));
    Some(Vec::from_iter(files.map(|file| coco_at(&file)))).filter(|datasets| !datasets.is_empty())
}

fn voc_at(path: &Path) -> Option<Dataset> {
    let folder = inner_or_itself(path, "Annotations");
    let files = files_with("xml", &folder);
    let images = Some(folder.with_file_name("JPEGImages")).filter(|images| images.is_dir()).unwrap_or(folder);
    let is_voc = files.iter().take(TRIED_FILES).any(|file| voc::is_voc(file));
    is_voc.then(|| Dataset::new(samples::voc_of_files(files, &images), Consumer::Nobody))
}

fn yolo_at(path: &Path) -> Option<Dataset> {
    let folder = inner_or_itself(path, "labels");
    files_with("txt", &folder).iter().take(TRIED_FILES).find(|file| yolo::is_yolo(file))?;
    let names = samples::lines_of(&folder.join(CLASS_LIST)).unwrap_or_default();
    let names = names.into_iter().map(|name| (name, None)).collect();
    Some(Dataset { names, ..samples::yolo_of_labels(&folder) })
}

fn inner_or_itself(folder: &Path, name: &str) -> PathBuf {
    Some(folder.join(name)).filter(|inner| inner.is_dir()).unwrap_or_else(|| folder.to_owned())
}

/// The images are taken to be in the first of the usual folders that has any of the first few.
fn coco_at(file: &Path) -> Dataset {
    let annotations = coco::read(file);
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let split = stem.rsplit('_').next().unwrap_or_default();
    let mut folders = file.ancestors().skip(1).take(2).flat_map(|root| {
        [root.join(split), root.join("images").join(split), root.join("images"), root.to_owned()]
    });
    let first = || annotations.images.iter().filter_map(|image| image.path.as_ref()).take(TRIED_FILES);
    let image_folder = folders.find(|folder| first().any(|name| folder.join(name).is_file()));
    Dataset { image_folder, ..Dataset::new(annotations, Consumer::Nobody) }
}

fn rows(datasets: &[Dataset]) -> Vec<ClassRow> {
    let mut rows = BTreeMap::<_, ClassRow>::new();
    for dataset in datasets {
        let objects = dataset.annotations.objects.iter();
        let mut pairs = Vec::from_iter(objects.filter_map(|object| Some((object.class, object.image?))));
        pairs.sort_unstable();
        pairs.dedup();
        for (position, class) in dataset.annotations.classes.iter().enumerate() {
            let (id, name) = match &class.id {
                Id::Whole(id) => (Some(*id), dataset.names.get(*id as usize).map(|(name, _)| name.clone())),
                Id::Text(text) => (None, Some(text.to_string())),
            };
            let name = class.name.clone().or(name);
            let row = rows.entry((id, name.clone())).or_insert(ClassRow { id, name, images: 0, boxes: 0 });
            let before = |class| pairs.partition_point(|pair| pair.0 < class);
            row.images += before(position + 1) - before(position);
            row.boxes += class.objects;
        }
    }
    rows.into_values().collect()
}

fn unseen_images(dataset: &Dataset) -> Option<String> {
    let all = &dataset.annotations;
    let is_unseen = if dataset.is(Format::Coco) {
        dataset.image_folder.is_none()
    } else {
        all.images.first()?.path.is_none()
    };
    let file = all.files.first().filter(|_| is_unseen && !all.images.is_empty())?;
    let place = if dataset.is(Format::Coco) { file } else { file.parent()? };
    Some(format!("{} is checked alone, since its images were not found", place.display()))
}

fn unread_files(dataset: &Dataset) -> Option<String> {
    let mut unread = dataset.annotations.flaws.iter().filter_map(|flaw| match &flaw.kind {
        FlawKind::Unread(cause) => Some((dataset.annotations.path(flaw.place).display(), cause)),
        _ => None,
    });
    let (path, cause) = unread.next()?;
    Some(format!("passed over {}, such as {path}: {cause}", counted(unread.count() + 1, "file")))
}
