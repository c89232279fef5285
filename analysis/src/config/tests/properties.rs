//! Damaged configs never cause a panic or a range outside its file.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config as Options, RngSeed};
use text_size::TextSize;

use super::*;
use crate::config::{Value, python_text};

const SPLICES: [&str; 24] = [
    "",
    "(",
    "]",
    "'",
    "\n",
    "\n    ",
    ",",
    "*",
    "**",
    "-",
    "中",
    "{{",
    "_base_",
    "_base_.",
    "None",
    "0",
    "-1",
    "9223372036854775807",
    "1e308",
    "[::-1]",
    "open('x')",
    " if open('x') else ",
    "_delete_=True,",
    "\r\n",
];

/// The configs that are recorded from mmengine, apart from the packages.
fn samples() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/configs");
    let mut files = Vec::new();
    for folder in ["bases", "errors", "formats", "lazy", "legacy", "python", "text", "unknown"] {
        for entry in fs::read_dir(root.join(folder)).unwrap().flatten().filter(|entry| entry.path().is_file())
        {
            files.push((
                format!("{folder}/{}", entry.file_name().display()),
                String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned(),
            ));
        }
    }
    files.sort();
    files
}

/// Slicing the text panics on a range that is out of bounds or inside a character.
fn read_locations(value: &Value) {
    let variables = value.derived_from.iter().map(|variable| &variable.definition);
    let keys = value.as_dict().into_iter().flat_map(|dict| dict.entries()).map(|entry| &entry.key_location);
    for location in [&value.origin, &value.written].into_iter().chain(variables).chain(keys) {
        assert_eq!(location.text().len(), usize::from(location.range.len()));
    }
    value.parts().for_each(read_locations);
}

fn exercise(config: &Config, offset: TextSize) {
    config.assignments.iter().for_each(|assignment| read_locations(&assignment.value));
    config.values.entries().for_each(|entry| read_locations(&entry.value));
    for problem in &config.problems {
        assert_eq!(problem.location.path(), config.path());
        assert!(!place(&problem.location).is_empty());
    }
    assert!(!python_text(config).contains(['\u{1b}', '\r']));
    serde_json::to_string(&config.values).unwrap();
    let key = config.key_at(offset).map(|key| key.range);
    let definition = config.definition_at(offset).map(|definition| definition.range);
    for range in key.into_iter().chain(definition) {
        assert!(config.source.text().get(std::ops::Range::<usize>::from(range)).is_some());
    }
}

#[test]
fn damaged_configs_load_with_every_range_in_bounds() {
    let samples = samples();
    // Long files have more to damage.
    let weighted: Vec<_> =
        samples.iter().flat_map(|file| std::iter::repeat_n(file, 1 + file.1.len() / 200)).collect();
    let originals: Vec<_> = samples.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let options =
        Options { cases: 600, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Options::default() };
    let edit = (any::<Index>(), prop_oneof![4 => 0..8_usize, 1 => Just(usize::MAX)], select(&SPLICES[..]));
    proptest!(options, |(victim: Index, edits in prop::collection::vec(edit, 1..4), cursor: Index)| {

        let (name, text) = victim.get(&weighted);
        let mut letters: Vec<_> = text.chars().collect();
        for (at, removed, splice) in edits {
            let start = at.index(letters.len() + 1);
            letters.splice(start..start.saturating_add(removed).min(letters.len()), splice.chars());
        }
        let text: String = letters.iter().collect();
        let offset: String = letters[..cursor.index(letters.len() + 1)].iter().collect();

        let workspace = workspace(&[&originals[..], &[(name, &text)]].concat());
        let path = Path::new("/p").join(name);
        if name.starts_with("formats/base") || workspace.reader().tree(&path).is_ok() {
            exercise(&load_in(&workspace, name), TextSize::of(&offset));
        }
    });
}
