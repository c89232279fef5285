//! Jupyter notebooks: the program that their cells make, and the way back to their JSON.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use text_size::{TextRange, TextSize};

use super::{Replacement, Unreadable, magics};

/// A cell of Python code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    /// Counts all cells, from 1.
    pub number: u32,
    pub range: TextRange,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `cells`")]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Option<Vec<StoredCell<'a>>>,
    #[serde(borrow)]
    metadata: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "a cell")]
struct StoredCell<'a> {
    cell_type: String,
    #[serde(borrow)]
    source: Option<&'a RawValue>,
    #[serde(borrow)]
    metadata: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum StoredSource {
    Whole(String),
    Lines(Vec<String>),
}

/// The bytes of a notebook with these cells. `None` stands for a cell that is not Python code.
pub fn notebook_from_cells<'a>(cells: impl IntoIterator<Item = Option<&'a str>>) -> Vec<u8> {
    let cell = |code: Option<&str>| match code {
        Some(code) => json!({"cell_type": "code", "source": code}),
        None => json!({"cell_type": "markdown", "source": ""}),
    };
    json!({"cells": cells.into_iter().map(cell).collect::<Vec<_>>()}).to_string().into_bytes()
}

/// The Python cells one after another, and where each is.
pub(super) fn join_cells(json: &str) -> Result<(String, Vec<Cell>), Unreadable> {
    let json = &strict(json);
    let (mut text, mut cells) = (String::new(), Vec::new());
    for (number, stored) in (1..).zip(python_cells(json)?) {
        let Some(stored) = stored else { continue };
        let code =
            code_of(stored).ok_or_else(|| broken(format!("the source of cell {number} is not text")))?;
        if !magics::is_python_cell(&code) {
            continue;
        }
        if !cells.is_empty() {
            text.push_str(if would_run_together(&text, &code) { "pass\n" } else { "\n" });
        }
        cells.push(Cell { number, range: TextRange::at(TextSize::of(&text), TextSize::of(&code)) });
        text.push_str(&code);
        text.push('\n');
    }
    Ok((text, cells))
}

/// Whether Python would read the start of `code` as more of the last statement of `before`.
fn would_run_together(before: &str, code: &str) -> bool {
    let last_line = before.trim_end().rsplit('\n').next().unwrap_or_default();
    // IPython accepts a cell that is indented as a whole.
    code.trim_start_matches(['\r', '\n']).starts_with([' ', '\t'])
        || last_line.ends_with('\\')
        || last_line.starts_with('@')
}

/// Turns sorted replacements in the joined text into replacements of those cells' `source` in the JSON.
pub(super) fn edit_cells(json: &str, cells: &[Cell], edits: &[Replacement]) -> Option<Vec<Replacement>> {
    let json = &strict(json);
    let stored = python_cells(json).ok()?;
    let mut in_json = Vec::new();
    for cell in cells {
        let mut edits = edits.iter().rev().filter(|edit| cell.range.contains_range(edit.range)).peekable();
        if edits.peek().is_none() {
            continue;
        }
        let source = (*stored.get(cell.number as usize - 1)?)?;
        let mut code = code_of(source)?;
        for edit in edits {
            code.replace_range(std::ops::Range::<usize>::from(edit.range - cell.range.start()), &edit.text);
        }
        let start = TextSize::try_from(offset_in(json, source.get())).ok()?;
        let range = TextRange::at(start, TextSize::of(source.get()));
        in_json.push(Replacement { range, text: respell(source.get(), &code) });
    }
    Some(in_json)
}

/// Overwrites the `NaN` and `Infinity` that Python writes into outputs, and JSON lacks. Offsets do not move.
fn strict(json: &str) -> Cow<'_, str> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|NaN|Infinity"#).expect("the pattern is valid"));
    if serde_json::from_str::<IgnoredAny>(json).is_ok() {
        return json.into();
    }
    TOKEN.replace_all(json, |token: &Captures| match &token[0] {
        string if string.starts_with('"') => string.to_owned(),
        word => "1".repeat(word.len()),
    })
}

/// The `source` of each cell, or `None` where the cell is not Python code.
fn python_cells(json: &str) -> Result<Vec<Option<&RawValue>>, Unreadable> {
    // Editors create a new notebook as an empty file.
    if json.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    let notebook: Notebook = serde_json::from_str(json).map_err(|error| broken(error.to_string()))?;
    let cells =
        notebook.cells.ok_or_else(|| broken("it has no `cells`, which nbformat 4 requires".into()))?;
    if !is_python(notebook.metadata, &["/kernelspec/language", "/language_info/name"]) {
        return Ok(Vec::new());
    }
    let is_code =
        |cell: &StoredCell| cell.cell_type == "code" && is_python(cell.metadata, &["/vscode/languageId"]);
    Ok(cells.iter().map(|cell| cell.source.filter(|_| is_code(cell))).collect())
}

/// Whether `metadata` names Python, or no language, at the first of the `pointers` that it has.
fn is_python(metadata: Option<&RawValue>, pointers: &[&str]) -> bool {
    let metadata: Value = metadata.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
    let language = pointers.iter().find_map(|pointer| metadata.pointer(pointer)?.as_str());
    language.is_none_or(|name| name.is_empty() || name.to_ascii_lowercase().contains("python"))
}

fn code_of(source: &RawValue) -> Option<String> {
    let parse = |json: &str| serde_json::from_str(json).ok();
    match parse(source.get()).or_else(|| parse(&without_lone_surrogates(source.get())))? {
        StoredSource::Whole(code) => Some(code),
        StoredSource::Lines(lines) => Some(lines.concat()),
    }
}

/// JSON can spell half of a UTF-16 pair, as when an emoji is cut in two, and a Rust string cannot hold it.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\ud[89ab]..\\ud[c-f]..|(?<lone>\\ud[89a-f]..)|\\.").expect("the pattern is valid")
    });
    ESCAPE.replace_all(json, |escape: &Captures| match escape.name("lone") {
        Some(_) => char::REPLACEMENT_CHARACTER.to_string(),
        None => escape[0].to_owned(),
    })
}

/// Writes `code` in the style of the JSON value `old`, so that a diff shows only the lines that changed.
fn respell(old: &str, code: &str) -> String {
    let escape_unicode = old.is_ascii() && old.contains("\\u");
    let Ok(old_lines) = serde_json::from_str::<Vec<&RawValue>>(old) else {
        return quote(code, escape_unicode);
    };
    let gap_after = |line: &RawValue| &old[offset_in(old, line.get()) + line.get().len()..];
    let opening = old_lines.first().map_or("[", |first| &old[..offset_in(old, first.get())]);
    let closing = old_lines.last().map_or("]", |last| gap_after(last));
    let separator = match old_lines.as_slice() {
        [first, _, ..] => gap_after(first).split('"').next().unwrap_or(",").to_owned(),
        _ => opening.replace('[', ","),
    };
    let spellings: FxHashMap<String, &str> =
        old_lines.iter().filter_map(|line| Some((code_of(line)?, line.get()))).collect();
    let spell = |line| spellings.get(line).map_or_else(|| quote(line, escape_unicode), |&raw| raw.to_owned());
    let lines: Vec<_> = code.split_inclusive('\n').map(spell).collect();
    format!("{opening}{}{closing}", lines.join(&separator))
}

fn quote(text: &str, escape_unicode: bool) -> String {
    let quoted = Value::from(text).to_string();
    if !escape_unicode {
        return quoted;
    }
    quoted.encode_utf16().fold(String::new(), |mut escaped, unit| {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => escaped.push(byte.into()),
            _ => drop(write!(escaped, "\\u{unit:04x}")),
        }
        escaped
    })
}

/// Where `part`, which was borrowed from `whole`, starts in it.
fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

fn broken(reason: String) -> Unreadable {
    Unreadable::BrokenNotebook(reason)
}
