//! A resolved config as Python text.

use std::collections::BTreeSet;

use super::{Config, Data, Entry, Value};
use crate::python::value::{assignment_text, is_identifier, key_repr, unknown_text};

/// The whole config as a file with no bases. An unknown value is written `unknown('its source')`.
pub fn python_text(config: &Config) -> String {
    let mut text = String::new();
    for problem in config.all_problems() {
        let (file, line) =
            (problem.location.path().file_name().unwrap_or_default(), problem.location.start().line);
        let comment = format!("# Does not load: {}:{line}: {problem}", file.display());
        text.extend(
            comment.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).chain(['\n']),
        );
    }
    if let Some(cause) = &config.values.opened_by {
        text.push_str(&format!("# There may be more keys, from {}.\n", unknown_text(cause)));
    }
    let mut imports = BTreeSet::new();
    config.values.entries().for_each(|entry| collect_imports(&entry.value, &mut imports));
    text.extend(imports.iter().map(|package| format!("import {package}\n")));
    if !text.is_empty() {
        text.push('\n');
    }
    // Functions and imported names are keys too, but no settings. Their uses are written out in full.
    for entry in config.values.entries().filter(|entry| !is_code(entry)) {
        let name = match entry.key.as_str() {
            Some(name) if is_identifier(name) => name.to_owned(),
            _ => format!("globals()[{}]", key_repr(&entry.key)),
        };
        text.push_str(&assignment_text(&name, &entry.value));
        text.push('\n');
    }
    text
}

fn is_code(entry: &Entry) -> bool {
    let statement = entry.value.written.text();
    matches!(entry.value.data, Data::Reference(_) | Data::Object(..))
        && matches!(statement.split_whitespace().next(), Some("def" | "from" | "import"))
}

fn collect_imports<'a>(value: &'a Value, modules: &mut BTreeSet<&'a str>) {
    for part in value.parts() {
        if let Data::Reference(name) | Data::Object(name, _) = &part.data {
            modules.extend(name.trim_start_matches('.').rsplit_once('.').map(|(module, _)| module));
        }
        collect_imports(part, modules);
    }
}
