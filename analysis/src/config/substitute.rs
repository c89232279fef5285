//! The `{{...}}` templates that mmengine replaces in a text config before it is run.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Data, Dict, Lookup, Problem, Value, Variable};
use crate::python::eval::Environ;
use crate::source::Location;

static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
    let file = r"\s*(?<file>fileDirname|fileBasenameNoExtension|fileBasename|fileExtname)\s*";
    let variable = r#"['"]?\s*\$(?<name>\w+)\s*:\s*(?<default>\S*?)\s*['"]?"#;
    let base = r"\s*_base_\.(?<base>[\w.]+)\s*";
    Regex::new(&format!(r"\{{\{{(?:{file}|{variable}|{base})\}}\}}")).expect("the pattern is valid")
});

/// What a template stands for.
pub(super) enum Replacement<'t> {
    Text(String),
    /// `{{_base_.a.b}}`, by its dotted path.
    Base(&'t str),
    /// An environment variable, when the environment is not to be consulted.
    Unknown,
    /// An environment variable that has neither a value nor a default.
    Unset(&'t str),
}

/// The templates of one file.
#[derive(Clone, Copy)]
pub(super) struct Templates<'a> {
    pub file: &'a Path,
    pub environment: Option<&'a Environ>,
}

impl Templates<'_> {
    pub fn find<'t>(self, text: &'t str) -> impl Iterator<Item = (Range<usize>, Replacement<'t>)> {
        // Most files have none, and then the pattern is never compiled.
        let found = text.contains("{{").then(|| TEMPLATE.captures_iter(text));
        found.into_iter().flatten().map(move |captures| {
            let group = |name| captures.name(name).map(|group| group.as_str());
            let replacement = match (group("file"), group("name"), group("base")) {
                (Some(variable), ..) => Replacement::Text(self.file_variable(variable)),
                (_, Some(name), _) => self.environment_variable(name, group("default").unwrap_or_default()),
                (.., path) => Replacement::Base(path.unwrap_or_default()),
            };
            (captures.get_match().range(), replacement)
        })
    }

    /// The value of a string literal. `None` if it is unknown, or is garbage as with `'{{_base_.x}}/a'`.
    pub fn fill<'t>(self, text: &'t str) -> Option<Cow<'t, str>> {
        let (mut filled, mut copied) = (String::new(), 0);
        for (range, replacement) in self.find(text) {
            // A backslash in the replacement would be read as an escape.
            let Replacement::Text(replacement) = replacement else { return None };
            if replacement.contains('\\') || filled.len() > crate::source::MAX_TEXT_BYTES {
                return None;
            }
            filled.extend([&text[copied..range.start], &replacement]);
            copied = range.end;
        }
        Some(if copied == 0 { text.into() } else { (filled + &text[copied..]).into() })
    }

    /// The variables that mmengine would refuse, which it does even in a comment.
    pub fn unset_variables(self, whole: &Location) -> Vec<Problem> {
        let problem = |(range, replacement)| {
            let Replacement::Unset(name) = replacement else { return None };
            let message = format!("the environment variable `{name}` is not set and has no default");
            Some(Problem::raises(super::locate(&whole.source, range), "KeyError", message))
        };
        self.environment.map(|_| self.find(whole.text()).filter_map(problem).collect()).unwrap_or_default()
    }

    fn file_variable(self, variable: &str) -> String {
        let part = match variable {
            "fileDirname" => self.file.parent().map(Path::as_os_str),
            "fileBasename" => self.file.file_name(),
            "fileBasenameNoExtension" => self.file.file_stem(),
            _ => return format!(".{}", self.file.extension().unwrap_or_default().display()),
        };
        part.unwrap_or_default().to_string_lossy().replace('\\', "/")
    }

    fn environment_variable<'t>(self, name: &'t str, default: &str) -> Replacement<'t> {
        match self.environment.map(|variables| variables.get(name).map_or(default, String::as_str)) {
            None => Replacement::Unknown,
            Some("") => Replacement::Unset(name),
            Some(value) => Replacement::Text(value.to_owned()),
        }
    }
}

/// The value of the `{{_base_.PATH}}` that is written at `location`.
pub(super) fn base_value(bases: &Dict, path: &str, location: &Location) -> Result<Value, Problem> {
    let mut keys = path.split('.');
    let name = keys.next().unwrap_or_default();
    let found = keys.fold(bases.lookup(name), |found, key| match found {
        Lookup::Found(entry) => entry.value.lookup(key),
        _ => found,
    });
    let mut value = match found {
        Lookup::Found(entry) => Value { written: location.clone(), ..entry.value.clone() },
        Lookup::Unknown => Value::new(Data::Unknown, location.clone()),
        Lookup::Absent => {
            return Err(Problem::raises(location.clone(), "KeyError", format!("the bases have no `{path}`")));
        }
    };
    if let Some(entry) = bases.entry(name) {
        value.derived_from.add(&[Variable { name: name.into(), definition: entry.key_location.clone() }]);
    }
    Ok(value)
}
