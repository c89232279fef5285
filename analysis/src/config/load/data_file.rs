//! JSON and YAML configs. One parser reads both, since it tells where each value is.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use super::data_scalars::{json_scalar, yaml_scalar};
use super::python_file::Outcome;
use crate::config::substitute::{Replacement, Templates, base_value};
use crate::config::{Data, Dict, Entry, Key, Limit, Problem, ProblemKind, Value, locate, whole};
use crate::source::{Location, MAX_TEXT_BYTES, Source, floor_boundary};

/// Stand-ins for templates whose values are not text.
const BASE_MARK: &str = "__trainlint_base__.";
const UNKNOWN_MARK: &str = "__trainlint_unknown__";

pub fn is_data_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["json", "yaml", "yml"].iter().any(|known| extension == *known))
}

pub(super) fn read(source: &Arc<Source>, templates: Templates, bases: Arc<Dict>, steps: usize) -> Outcome {
    let text = Substituted::new(source.text(), templates);
    let mut document = Document {
        source,
        text: &text,
        parser: Parser::new_from_str(&text.text),
        is_json: source.path().extension().is_some_and(|extension| extension == "json"),
        anchors: FxHashMap::default(),
        cursor: (1, 0, 0),
        size: 0,
        outcome: Outcome { bases, steps, ..Outcome::default() },
    };
    let globals = document.root();
    let mut outcome = document.outcome;
    outcome.steps += document.size;
    outcome.globals = globals.unwrap_or_else(|problem| {
        outcome.problems.push(problem);
        Dict::open(whole(source))
    });
    outcome
}

/// The text after its templates are replaced.
struct Substituted {
    text: String,
    /// For each replacement, where it ends in this text and where its template ends in the file.
    ends: Vec<(usize, usize)>,
}

impl Substituted {
    fn new(original: &str, templates: Templates) -> Self {
        let (mut text, mut ends, mut copied) = (String::new(), Vec::new(), 0);
        for (range, replacement) in templates.find(original) {
            text.push_str(&original[copied..range.start]);
            match replacement {
                Replacement::Text(value) if text.len() < MAX_TEXT_BYTES => text.push_str(&value),
                Replacement::Base(path) => text.push_str(&format!("\"{BASE_MARK}{path}\"")),
                _ => text.push_str(UNKNOWN_MARK),
            }
            copied = range.end;
            ends.push((text.len(), copied));
        }
        Self { text: text + &original[copied..], ends }
    }

    fn original_offset(&self, offset: usize) -> usize {
        let passed = self.ends.partition_point(|(end, _)| *end <= offset);
        let (ours, theirs) = passed.checked_sub(1).map_or((0, 0), |last| self.ends[last]);
        (offset - ours + theirs).min(self.ends.get(passed).map_or(usize::MAX, |next| next.1))
    }
}

struct Document<'a> {
    source: &'a Arc<Source>,
    text: &'a Substituted,
    parser: Parser<std::str::Chars<'a>>,
    is_json: bool,
    anchors: FxHashMap<usize, Value>,
    /// The line, column and offset of the last marker, from which the next is found.
    cursor: (usize, usize, usize),
    /// The values so far, with those that aliases repeat.
    size: usize,
    outcome: Outcome,
}

impl Document<'_> {
    fn root(&mut self) -> Result<Dict, Problem> {
        // YAML allows much that JSON does not, and Python's JSON has numbers that serde's lacks.
        if self.is_json
            && !["NaN", "Infinity", UNKNOWN_MARK].iter().any(|word| self.text.text.contains(word))
            && let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(&self.text.text)
        {
            let line: usize =
                self.text.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let at = line + error.column().saturating_sub(1);
            return Err(Problem { location: self.locate(at, at), kind: ProblemKind::Syntax });
        }
        loop {
            match self.next()? {
                (Event::StreamStart | Event::DocumentStart, _) => {}
                (event, start) => {
                    let root = self.value(event, start, 0)?;
                    let failure =
                        || Problem::raises(root.origin.clone(), "TypeError", "a config must be a mapping");
                    return root.as_dict().cloned().ok_or_else(failure);
                }
            }
        }
    }

    fn next(&mut self) -> Result<(Event, usize), Problem> {
        match self.parser.next_token() {
            Ok((event, marker)) => Ok((event, self.offset(marker))),
            Err(error) => {
                let at = self.offset(*error.marker());
                Err(Problem { location: self.locate(at, at), kind: ProblemKind::Syntax })
            }
        }
    }

    /// A marker's own index counts bytes in some places and characters in others.
    fn offset(&mut self, marker: Marker) -> usize {
        let (text, (line, column, offset)) = (&self.text.text, &mut self.cursor);
        while *line > marker.line() {
            let start = text[..*offset]
                .rfind('\n')
                .and_then(|end| text[..end].rfind('\n'))
                .map_or(0, |newline| newline + 1);
            (*line, *column, *offset) = (*line - 1, 0, start);
        }
        while *line < marker.line() {
            let Some(newline) = text[*offset..].find('\n') else { return text.len() };
            (*line, *column, *offset) = (*line + 1, 0, *offset + newline + 1);
        }
        let is_in_line = |letter: &char| *letter != '\n';
        for letter in
            text[..*offset].chars().rev().take_while(is_in_line).take(column.saturating_sub(marker.col()))
        {
            (*column, *offset) = (*column - 1, *offset - letter.len_utf8());
        }
        for letter in
            text[*offset..].chars().take_while(is_in_line).take(marker.col().saturating_sub(*column))
        {
            (*column, *offset) = (*column + 1, *offset + letter.len_utf8());
        }
        *offset
    }

    fn locate(&self, start: usize, end: usize) -> Location {
        let text = self.source.text();
        let [start, end] =
            [start, end.max(start)].map(|offset| floor_boundary(text, self.text.original_offset(offset)));
        locate(self.source, start..end)
    }

    fn value(&mut self, event: Event, start: usize, depth: usize) -> Result<Value, Problem> {
        let here = self.locate(start, start);
        let refusal = |limit| Problem { location: here.clone(), kind: ProblemKind::Limit(limit) };
        self.size += 1;
        if depth > Limit::Depth.amount() {
            return Err(refusal(Limit::Depth));
        }
        let (mut value, anchor, tag) = match event {
            Event::Scalar(text, style, anchor, tag) => (self.scalar(&text, style, start), anchor, tag),
            Event::SequenceStart(anchor, tag) => {
                let (items, location) = self.children(start, depth)?;
                (Value::new(Data::List(items.into()), location), anchor, tag)
            }
            Event::MappingStart(anchor, tag) => {
                let (items, location) = self.children(start, depth)?;
                (Value::new(Data::Dict(mapping(&items).into()), location), anchor, tag)
            }
            Event::Alias(anchor) if self.anchors.contains_key(&anchor) => {
                self.anchors[&anchor].measure(depth, &mut self.size).map_err(refusal)?;
                return Ok(self.anchors[&anchor].clone());
            }
            _ => return Ok(Value::new(Data::Unknown, here)),
        };
        value.data = match (tag, value.data) {
            (None, data) => data,
            (Some(tag), Data::List(items)) if tag.suffix == "python/tuple" => Data::Tuple(items),
            (Some(_), _) => Data::Unknown,
        };
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    /// The items of a sequence, or the keys and values of a mapping in turn, and where the whole is.
    fn children(&mut self, start: usize, depth: usize) -> Result<(Vec<Value>, Location), Problem> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd, end) => {
                    let mut location = self
                        .locate(start, start + usize::from(self.text.text[start..].starts_with(['[', '{'])));
                    if !location.range.is_empty() {
                        location = self.locate(start, end + 1);
                    }
                    location.range = items.iter().fold(location.range, |range, item: &Value| {
                        let is_inside = Arc::ptr_eq(&item.written.source, self.source);
                        if is_inside { range.cover(item.written.range) } else { range }
                    });
                    return Ok((items, location));
                }
                (event, start) => items.push(self.value(event, start, depth + 1)?),
            }
        }
    }

    fn scalar(&mut self, text: &str, style: TScalarStyle, start: usize) -> Value {
        let length = match style {
            TScalarStyle::SingleQuoted | TScalarStyle::DoubleQuoted => {
                quoted_length(&self.text.text[start..])
            }
            _ => None,
        };
        let location = self.locate(start, start + length.unwrap_or(text.len()));
        let data = match text.strip_prefix(BASE_MARK) {
            Some(path) => {
                self.outcome.base_reads.extend(path.split('.').next().map(Into::into));
                match base_value(&self.outcome.bases, path, &location) {
                    Ok(value) => return value,
                    Err(problem) => self.outcome.problems.push(problem),
                }
                Data::Unknown
            }
            None if text.contains(BASE_MARK) || text.contains(UNKNOWN_MARK) => Data::Unknown,
            None if style != TScalarStyle::Plain => Data::Str(text.into()),
            None if self.is_json => json_scalar(text),
            None => yaml_scalar(text),
        };
        Value::new(data, location)
    }
}

/// The length of the quoted scalar with which `text` starts.
fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        match (bytes.first()?, bytes.get(at..)?) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (quote, [next, ..]) if next == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn mapping(keys_and_values: &[Value]) -> Dict {
    let (mut dict, mut own) = (Dict::default(), Vec::new());
    for pair in keys_and_values.chunks_exact(2) {
        let (key, value) = (&pair[0], &pair[1]);
        let known = match &key.data {
            // YAML's merge key. Earlier mappings win over later ones, and the mapping's own keys over all.
            Data::Str(_) if key.origin.text() == "<<" => {
                for source in value.as_items().unwrap_or(std::slice::from_ref(value)).iter().rev() {
                    match source.as_dict() {
                        Some(source) => dict.entries.extend(source.entries.clone()),
                        None => dict.opened_by = Some(source.origin.clone()),
                    }
                }
                continue;
            }
            Data::Str(text) => Key::Str(text.clone()),
            Data::Int(number) => Key::Int(*number),
            Data::Float(number) => Key::Float(*number),
            Data::Bool(truth) => Key::Bool(*truth),
            Data::None => Key::None,
            _ => {
                dict.opened_by = Some(key.origin.clone());
                continue;
            }
        };
        own.push(Entry::new(known, key.origin.clone(), value.clone()));
    }
    own.into_iter().for_each(|entry| dict.insert(entry));
    dict
}
