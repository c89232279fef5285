//! Reads the annotation files of the datasets that a run builds, which its `annotations` events name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use trainlint_analysis::TextRange;
use trainlint_analysis::run::{Event, Fact, Stage};
use trainlint_analysis::source::{Location, Source};
use trainlint_data::annotations::coco;

use super::RunFinding;
use super::findings::overlap;
use crate::annotations::faults;
use crate::engine::annotations::{Consumer, Dataset, samples};
use crate::engine::masks::Fault;
use crate::engine::run::Context;
use crate::engine::run::facts::{Facts, certain};
use crate::{Lang, Severity};

const SHOWN_RECORDS: usize = 3;

/// Adds the faults to the findings of the run. One that explains the crash becomes evidence of that instead.
pub(super) fn add(cx: &Context, reports: &mut Vec<RunFinding>) {
    let datasets = Vec::from_iter(events(cx).into_iter().filter_map(dataset));
    for fault in faults(&datasets) {
        let paths = fault.files.iter().map(|file| file.path.clone());
        let message = fault.message(Lang::English);
        if let Some(crash) = reports.iter_mut().find(|report| explains(cx, &fault, report)) {
            let file = fault.files.first().map(|file| top_of(&file.path));
            let told = crash.clone().with_place(file.as_ref(), message);
            *crash = told.with_place(fault.location.as_ref(), &fault.summary);
            crash.paths.extend(paths);
            continue;
        }
        let mut report = cx.report_at(fault.rule, Stage::Data, fault.location.as_ref(), message);
        for file in fault.files.iter().take(SHOWN_RECORDS) {
            report = report.with_related(top_of(&file.path), &file.detail);
        }
        report.paths.extend(paths);
        reports.push(report.with_severity(fault.severity));
    }
}

fn explains(cx: &Context, fault: &Fault, report: &RunFinding) -> bool {
    let Some(crash) = cx.trace.crash.as_ref().filter(|_| report.stops_run) else { return false };
    let is_named = |path: &PathBuf| {
        report.paths.contains(path)
            || path.file_name().is_some_and(|name| crash.message.contains(&*name.to_string_lossy()))
    };
    let shares_file = fault.files.iter().any(|file| is_named(&file.path));
    let shares_place =
        fault.location.iter().any(|ours| report.finding.places().any(|place| overlap(place, ours)));
    let is_of_classes = fault.rule.name == "annotation-class-mismatch";
    let crashed_by = |rule: &str| report.finding.rule.name == rule;
    match fault.severity {
        Severity::Info => false,
        _ if is_of_classes && crashed_by("label-beyond-head") => true,
        // A `KeyError` quotes the field that is missing.
        Severity::Warning => shares_file && fault.summary.contains(&crash.message.replace('\'', "`")),
        Severity::Error => shares_file || shares_place || is_of_classes && crashed_by("bad-sample"),
    }
}

fn top_of(path: &Path) -> Location {
    Location::new(&Arc::new(Source::empty(path)), TextRange::default())
}

/// One event for each file. A framework's says more than that of the pycocotools under it.
fn events<'t>(cx: &Context<'t>) -> Vec<&'t Event> {
    let mut all = Vec::from_iter(certain(cx.trace, "annotations"));
    all.sort_by_key(|event| {
        (event.text("framework").is_none(), event.text("images").is_none(), event.list("classes").is_empty())
    });
    let mut seen = indexmap::IndexSet::new();
    all.retain(|event| {
        let is_yolo = event.text("format") == Some("yolo");
        seen.insert(event.text(if is_yolo { "images" } else { "path" }))
    });
    all
}

fn dataset(event: &Event) -> Option<Dataset> {
    let path = |key| event.text(key).map(Path::new);
    let consumer = match event.text("framework") {
        Some("mmdet" | "mmyolo" | "mmrotate") => Consumer::Mmdet,
        Some("yolox") => Consumer::Yolox,
        Some("ultralytics" | "yolov5") => Consumer::Ultralytics,
        _ => Consumer::Other,
    };
    let dataset = match event.text("format")? {
        "coco" => {
            let annotations = coco::read(path("path").filter(|file| file.is_file())?);
            Dataset { image_folder: path("images").map(PathBuf::from), ..Dataset::new(annotations, consumer) }
        }
        "voc" => {
            let annotations =
                samples::voc_of_list(path("path")?, path("annotation_folder")?, path("images"))?;
            Dataset::new(annotations, consumer)
        }
        "yolo" => samples::yolo_of_images(path("images")?, consumer)?,
        _ => return None,
    };
    let name = |name: &Fact| Some((name.as_str()?.to_owned(), name.locations().next().cloned()));
    let class_count = event.int("class_count").and_then(|count| usize::try_from(count).ok());
    // A config has a place for each dataset. Elsewhere, the last part of the path tells the splits apart.
    let built_at = event.stack.first();
    let named_at = ["path", "images"].into_iter().find_map(|key| event.fact(key).locations().last());
    Some(Dataset {
        split: event.text("split").map(str::to_owned),
        names: event.list("classes").iter().map(name).collect::<Option<_>>().unwrap_or_default(),
        class_count: class_count.map(|count| (count, event.place("class_count").cloned())),
        location: built_at.filter(|_| consumer == Consumer::Mmdet).or(named_at).or(built_at).cloned(),
        ..dataset
    })
}
