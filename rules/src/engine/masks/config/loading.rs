//! What a dataset's pipeline does to the values of its masks.

use std::path::Path;

use trainlint_analysis::frameworks::openmmlab::{Dataset, Node, Setup, Split};
use trainlint_data::images::Library;

use super::layout::lines_of;
use crate::engine::masks::plan::{NoMasks, Options};
use crate::engine::masks::scheme::{LabelStep, Scheme, VOID, classes_of_head};

/// What had to be assumed is told in `notes`.
pub(super) fn scheme<'c>(
    setup: &Setup<'c>,
    split: Split,
    dataset: &Dataset<'c>,
    start: &Path,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Scheme, NoMasks> {
    let stated = stated_classes(setup, dataset, start);
    let names = match &stated {
        Some(stated) => stated.clone(),
        None => dataset.facts.class_names.clone(),
    };
    let listed = names.as_ref().map(Vec::len).or(dataset.facts.class_count.filter(|_| stated.is_none()));
    let head = setup.main_head().and_then(|head| usize::try_from(head.int("num_classes")?.value).ok());
    // A value must name a class of the dataset, and the head must have an output for it.
    let classes = options.num_classes.or(listed.into_iter().chain(head).min()).map(classes_of_head);
    let unknown = "the config does not tell the number of classes; give it with `--num-classes N`";
    let classes = classes.ok_or_else(|| NoMasks::Unusable(unknown.to_owned()))?;

    let loader = dataset.pipeline.iter().find(|step| step.is_type(&["LoadAnnotations"]));
    let reduces = options.reduce_zero_label
        || reduces_zero(setup, split, dataset, loader).unwrap_or_else(|| {
            notes.push("`reduce_zero_label` is not known, and is taken to be off".to_owned());
            false
        });
    let own_steps = Vec::from_iter(own_transforms(setup, dataset));
    if let (Some(name), true) = (own_steps.first(), options.map.is_empty()) {
        notes.push(format!("`{name}` is not built in; if it alters the labels, say how with `--map`"));
    }

    let has_own_loader = loader.is_none() && !own_steps.is_empty();
    let cast = (!has_own_loader).then_some(LabelStep::CastToByte);
    let reduce = reduces.then_some(LabelStep::ReduceZero { void: VOID });
    let subset =
        stated.flatten().zip(dataset.facts.class_names.as_ref()).and_then(|(kept, all)| subset(&kept, all));
    let [first, second] = if setup.is_old() { [subset, reduce] } else { [reduce, subset] };
    Ok(Scheme {
        classes,
        names: names.filter(|names| names.len() == classes).unwrap_or_default(),
        ignore_index: options.ignore_index.or_else(|| ignore_index(setup, split, dataset)).unwrap_or(VOID),
        steps: [options.map_step(), cast, first, second].into_iter().flatten().collect(),
    })
}

/// The library that `imdecode_backend` names, if the framework loads the masks.
pub(super) fn library(setup: &Setup, split: Split, dataset: &Dataset) -> Option<Library> {
    const KEY: &str = "imdecode_backend";
    // In 0.x, evaluation loads masks outside the pipeline.
    let is_outside = setup.is_old() && split != Split::Train;
    let loader = match dataset.pipeline.iter().find(|step| step.is_type(&["LoadAnnotations"])) {
        None if own_transforms(setup, dataset).next().is_some() => return None,
        _ if is_outside => {
            dataset.node.get("gt_seg_map_loader_cfg").filter(|it| it.value.as_dict().is_some())
        }
        loader => loader.cloned(),
    };
    let Some(loader) = loader.filter(|loader| !loader.lacks(KEY)) else { return Some(Library::Pillow) };
    match loader.value.get(KEY)?.as_str()? {
        "pillow" => Some(Library::Pillow),
        "cv2" => Some(Library::OpenCv),
        _ => None,
    }
}

/// OpenCV applies a photograph's EXIF orientation, unless it is told to read the file as it is.
pub(super) fn turns_images(dataset: &Dataset) -> bool {
    let turns = |load: &Node| {
        load.lacks("color_type") || load.value.get("color_type").and_then(|it| it.as_str()) == Some("color")
    };
    dataset.pipeline.iter().any(|step| step.is_type(&["LoadImageFromFile"]) && turns(step))
}

/// `None` if the config has no class list of its own, and `Some(None)` if it has one that is unknown.
fn stated_classes<'c>(setup: &Setup<'c>, dataset: &Dataset<'c>, start: &Path) -> Option<Option<Vec<String>>> {
    let list = setup.stated_classes(dataset)?.value;
    Some(match (list.as_items(), list.as_str()) {
        (Some(items), _) => Some(
            items.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), str::to_owned)).collect(),
        ),
        (None, file) => file.and_then(|file| lines_of(&start.join(file)).ok()),
    })
}

/// Renumbers the classes that are `kept` out of `all`, and drops the rest.
fn subset(kept: &[String], all: &[String]) -> Option<LabelStep> {
    let new_id = |name| kept.iter().position(|other| other == name).map_or(VOID, |id| id as i64);
    let is_subset = kept != all && kept.iter().all(|name| all.contains(name));
    is_subset.then(|| LabelStep::Subset((0..).zip(all.iter().map(new_id)).collect()))
}

/// In 0.x the pipeline's own argument decides for training, and the dataset's only for evaluation.
fn reduces_zero(setup: &Setup, split: Split, dataset: &Dataset, loader: Option<&Node>) -> Option<bool> {
    const KEY: &str = "reduce_zero_label";
    let of_loader = loader.and_then(|loader| loader.flag(KEY)).map(|flag| flag.value);
    match loader {
        Some(loader) if setup.is_old() && split == Split::Train => {
            of_loader.or(loader.lacks(KEY).then_some(false))
        }
        _ => dataset.reduce_zero_label().map(|flag| flag.value).or(of_loader),
    }
}

/// The loss uses the head's value, and evaluation the metric's (1.x) or the dataset's (0.x).
fn ignore_index(setup: &Setup, split: Split, dataset: &Dataset) -> Option<i64> {
    const KEY: &str = "ignore_index";
    let of_head = setup.main_head().and_then(|head| head.int_or(KEY, VOID));
    let of_dataset = dataset.node.int(KEY);
    let evaluators =
        setup.top(&format!("{}_evaluator", split.name())).map(Node::one_or_many).unwrap_or_default();
    let of_metric = evaluators.iter().find_map(|metric| metric.int(KEY));
    let [of_head, of_dataset, of_metric] =
        [of_head.map(|it| it.value), of_dataset.map(|it| it.value), of_metric.map(|it| it.value)];
    let stated =
        if split == Split::Train { of_head.or(of_dataset) } else { of_metric.or(of_dataset).or(of_head) };
    stated.or(dataset.facts.ignore_index)
}

/// Whether a transform that is not built in may touch the masks, whose keys all have `seg` in them.
pub(super) fn has_own_label_step(setup: &Setup, dataset: &Dataset) -> bool {
    let names_masks = |text: &str| {
        ["gt_seg", "_seg'", "_seg\"", "seg_fields", "seg_map"].iter().any(|key| text.contains(key))
    };
    own_transforms(setup, dataset)
        .any(|name| setup.own_type(name).is_none_or(|it| names_masks(it.location().source.text())))
}

fn own_transforms<'c>(setup: &Setup, dataset: &Dataset<'c>) -> impl Iterator<Item = &'c str> {
    // The dicts inside a transform are its arguments, such as those of `Albu`.
    let steps = dataset.pipeline.iter().filter(|step| step.parent().and_then(Node::key) == Some("pipeline"));
    steps
        .filter_map(Node::type_name)
        .filter(|name| setup.facts.framework.is_some() && !setup.facts.has_type(name))
}
