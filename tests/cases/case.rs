//! Loads the cases of this folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::markdown::{self, Fence};
use crate::marks::{self, Mark};

pub struct Case {
    pub title: String,
    pub is_config: bool,
    /// By path, without the marks.
    pub files: BTreeMap<String, String>,
    pub fixed: BTreeMap<String, String>,
    pub marks: Vec<Mark>,
}

/// Those for `check`.
pub fn all() -> Vec<Case> {
    load(|name| name.ends_with(".md") && !name.ends_with(".run.md"))
}

pub fn of_runs() -> Vec<Case> {
    load(|name| name.ends_with(".run.md"))
}

fn load(is_wanted: fn(&str) -> bool) -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases");
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| is_wanted(name) && crate::is_selected(name)).collect();
    names.sort();
    names.iter().flat_map(|name| parse(name, &fs::read_to_string(folder.join(name)).unwrap())).collect()
}

fn parse(name: &str, page: &str) -> Vec<Case> {
    let sections = markdown::sections(page);
    let (shared, cases) = sections.split_first().unwrap();
    assert!(!cases.is_empty(), "{name} has no `## heading`, so none of it runs");
    let cases = cases.iter().map(|section| {
        let fences = shared.fences.iter().chain(&section.fences);
        let (fixed, files): (Vec<&Fence>, Vec<&Fence>) = fences.partition(|fence| fence.tag == Some("fixed"));
        let files: BTreeMap<_, _> = files.into_iter().map(|fence| (fence.path(), fence)).collect();
        let bare = |fence: &Fence| (fence.path().to_owned(), marks::removed(&fence.text));
        Case {
            title: format!("tests/cases/{name}:{}: {}", section.line, section.heading),
            is_config: name.ends_with(".config.md"),
            marks: files.values().flat_map(|fence| marks::read(fence)).collect(),
            files: files.into_values().map(bare).collect(),
            fixed: fixed.into_iter().map(bare).collect(),
        }
    });
    cases.collect()
}
