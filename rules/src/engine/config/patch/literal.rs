//! Python values that a fix writes, laid out as OpenMMLab's own configs are.

use trainlint_analysis::config::{DELETE_KEY, Data, Value, is_identifier};

const LINE_WIDTH: usize = 79;
pub(super) const INDENT: &str = "    ";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    Code(String),
    Dict(Vec<(String, Literal)>),
    List(Vec<Literal>),
}

/// One step of the way into a value.
#[derive(Clone, Copy)]
pub(super) enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

/// Where a literal is written.
#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    /// The indentation of the line on which it starts.
    pub indent: &'a str,
    /// The quote around keys, if dicts are written with braces.
    pub braces: Option<char>,
}

impl Literal {
    pub fn code(code: impl ToString) -> Self {
        Self::Code(code.to_string())
    }

    /// `None` if a part of the value is unknown, or cannot be written without an import.
    pub fn of(value: &Value) -> Option<Self> {
        Self::with_parts(value, &Self::of)
    }

    /// As [`Self::of`], where `part` writes what a dict or a list holds.
    pub(super) fn with_parts(value: &Value, part: &dyn Fn(&Value) -> Option<Self>) -> Option<Self> {
        match &value.data {
            Data::Unknown | Data::Reference(_) | Data::Object(..) => None,
            Data::Dict(dict) if !dict.is_exact() => None,
            Data::Dict(dict) if dict.entries().all(|entry| entry.key.as_str().is_some_and(is_identifier)) => {
                let entries = dict.entries().map(|it| Some((it.key.as_str()?.to_owned(), part(&it.value)?)));
                entries.collect::<Option<_>>().map(Self::Dict)
            }
            Data::List(items) => items.iter().map(part).collect::<Option<_>>().map(Self::List),
            _ if value.parts().all(|part| Self::of(part).is_some()) => Some(Self::code(value)),
            _ => None,
        }
    }

    pub fn string(text: &str) -> Self {
        Self::Code(format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'")))
    }

    /// This dict, made to replace the inherited one.
    pub(super) fn deleting(self) -> Self {
        match self {
            Self::Dict(entries) => {
                let others = entries.into_iter().filter(|(key, _)| key != DELETE_KEY);
                Self::Dict([(DELETE_KEY.to_owned(), true.into())].into_iter().chain(others).collect())
            }
            Self::Code(code) => Self::Code(format!("dict({code}, {DELETE_KEY}=True)")),
            list => list,
        }
    }

    pub(super) fn empty() -> Self {
        Self::Dict(Vec::new())
    }

    /// Puts `value` at the end of `path`, making the dicts on the way.
    pub(super) fn set(&mut self, path: &[Segment], value: Self) -> Option<()> {
        match (path.split_first(), self) {
            (None, slot) => *slot = value,
            (Some((Segment::Index(index), rest)), Self::List(items)) => {
                items.get_mut(*index)?.set(rest, value)?
            }
            (Some((Segment::Key(key), rest)), Self::Dict(entries)) if is_identifier(key) => {
                let index = entries.iter().position(|(name, _)| name == key).unwrap_or_else(|| {
                    entries.push(((*key).to_owned(), Self::empty()));
                    entries.len() - 1
                });
                entries[index].1.set(rest, value)?;
            }
            _ => return None,
        }
        Some(())
    }

    pub(super) fn entries(&self) -> &[(String, Self)] {
        if let Self::Dict(entries) = self { entries } else { &[] }
    }

    /// `prefix` and the value, on one line if they fit.
    pub(super) fn render(&self, prefix: &str, style: Style) -> String {
        let line = format!("{prefix}{}", self.one_line(style));
        if style.indent.len() + line.chars().count() < LINE_WIDTH {
            return line;
        }
        let (outer, indent) = (style.indent, format!("{}{INDENT}", style.indent));
        let inner = Style { indent: &indent, ..style };
        let lines = |parts: Vec<String>| format!("\n{indent}{}", parts.join(&format!(",\n{indent}")));
        match self {
            Self::Dict(entries) if !entries.is_empty() => {
                let parts =
                    lines(entries.iter().map(|(key, it)| it.render(&style.key(key), inner)).collect());
                match style.braces {
                    Some(_) => format!("{prefix}{{{parts},\n{outer}}}"),
                    None => format!("{prefix}dict({parts})"),
                }
            }
            Self::List(items) if items.iter().any(|item| !matches!(item, Self::Code(_))) => {
                format!(
                    "{prefix}[{},\n{outer}]",
                    lines(items.iter().map(|it| it.render("", inner)).collect())
                )
            }
            _ => line,
        }
    }

    pub(super) fn one_line(&self, style: Style) -> String {
        match self {
            Self::Code(code) => code.clone(),
            Self::List(items) => {
                format!("[{}]", items.iter().map(|it| it.one_line(style)).collect::<Vec<_>>().join(", "))
            }
            Self::Dict(entries) => {
                let parts: Vec<_> =
                    entries.iter().map(|(key, it)| style.key(key) + &it.one_line(style)).collect();
                let (open, close) = if style.braces.is_some() { ("{", "}") } else { ("dict(", ")") };
                format!("{open}{}{close}", parts.join(", "))
            }
        }
    }
}

impl Style<'_> {
    /// What stands before the value of `key`.
    pub fn key(self, key: &str) -> String {
        match self.braces {
            Some(quote) => format!("{quote}{key}{quote}: "),
            None => format!("{key}="),
        }
    }

    pub fn fits(line: &str, more: &str) -> bool {
        line.chars().count() + more.chars().count() <= LINE_WIDTH
    }
}

impl From<i64> for Literal {
    fn from(value: i64) -> Self {
        Self::code(value)
    }
}

impl From<bool> for Literal {
    fn from(value: bool) -> Self {
        Self::code(if value { "True" } else { "False" })
    }
}
