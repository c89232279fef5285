//! The methods of `str`.

use super::super::Interpreter;
use super::super::calls::Arguments;
use super::super::heap::{Kind, SequenceKind, Val};

impl Interpreter<'_> {
    pub fn str_method(&mut self, text: &str, name: &str, mut arguments: Arguments) -> Option<Val> {
        match name {
            "format" => self.brace_format(text, &arguments).and_then(|text| self.new_text(text)),
            "split" | "rsplit" => {
                self.split(text, name == "rsplit", arguments.by_position(0, &["sep", "maxsplit"])?)
            }
            "join" => {
                let [parts] = arguments.plain()? else { return None };
                let parts = self.items(parts)?;
                self.spend_on_text(text.len().saturating_mul(parts.len()))?;
                self.new_text(parts.iter().map(Val::as_str).collect::<Option<Vec<_>>>()?.join(text))
            }
            "startswith" | "endswith" => {
                let [affixes] = arguments.plain()? else { return None };
                let affixes =
                    if affixes.id().is_some() { self.items(affixes)? } else { vec![affixes.clone()] };
                let affixes: Vec<_> = affixes.iter().map(Val::as_str).collect::<Option<_>>()?;
                let has = |affix: &&str| {
                    if name == "startswith" { text.starts_with(affix) } else { text.ends_with(affix) }
                };
                Some(self.make(Kind::Bool(affixes.iter().any(has))))
            }
            "zfill" | "ljust" | "rjust" => self.pad(text, name, arguments.plain()?),
            "replace" => {
                let [old, new, count @ ..] = arguments.plain()? else { return None };
                let (old, new, count) = (old.as_str()?, new.as_str()?, limit(count.first())?);
                self.spend_on_text(text.matches(old).take(count).count().saturating_mul(new.len()))?;
                self.new_text(text.replacen(old, new, count))
            }
            _ => {
                let arguments: Vec<_> = arguments.plain()?.iter().map(Val::as_str).collect::<Option<_>>()?;
                match (name, arguments.as_slice()) {
                    ("splitlines", [])
                        if !text
                            .replace("\r\n", "")
                            .contains(|c: char| c.is_control() && !"\n\t".contains(c)) =>
                    {
                        self.texts(SequenceKind::List, text.lines())
                    }
                    ("partition", [separator]) => match text.split_once(separator) {
                        Some((before, after)) => self.texts(SequenceKind::Tuple, [before, separator, after]),
                        None => self.texts(SequenceKind::Tuple, [text, "", ""]),
                    },
                    ("rpartition", [separator]) => match text.rsplit_once(separator) {
                        Some((before, after)) => self.texts(SequenceKind::Tuple, [before, separator, after]),
                        None => self.texts(SequenceKind::Tuple, ["", "", text]),
                    },
                    (_, arguments) => match query(text, name, arguments) {
                        Some(answer) => Some(self.make(answer)),
                        None => {
                            // Stripping looks through its argument for each character.
                            self.spend_on_text(text.len().saturating_mul(arguments.concat().len() / 32))?;
                            self.new_text(transform(text, name, arguments)?)
                        }
                    },
                }
            }
        }
    }

    fn texts<'t>(&mut self, shape: SequenceKind, texts: impl IntoIterator<Item = &'t str>) -> Option<Val> {
        let items = texts
            .into_iter()
            .map(|text| self.spend(1).and_then(|()| self.new_text(text)))
            .collect::<Option<_>>()?;
        self.new_sequence(shape, items)
    }

    fn split(&mut self, text: &str, from_end: bool, arguments: &[Val]) -> Option<Val> {
        let pieces = limit(arguments.get(1))?.saturating_add(1);
        match arguments.first().filter(|separator| !separator.is_none()) {
            None if pieces == usize::MAX => self.texts(SequenceKind::List, text.split_whitespace()),
            None => None,
            Some(separator) => {
                let separator = separator.as_str().filter(|separator| !separator.is_empty())?;
                if !from_end {
                    return self.texts(SequenceKind::List, text.splitn(pieces, separator));
                }
                let list = self.texts(SequenceKind::List, text.rsplitn(pieces, separator))?;
                self.edit_list(&list, |items| items.reverse()).map(|()| list)
            }
        }
    }

    fn pad(&mut self, text: &str, name: &str, arguments: &[Val]) -> Option<Val> {
        let (width, fill) = arguments.split_first()?;
        let missing = usize::try_from(width.as_int()?).unwrap_or(0).saturating_sub(text.chars().count());
        let fill: char =
            fill.first().map_or(Some(if name == "zfill" { "0" } else { " " }), Val::as_str)?.parse().ok()?;
        self.spend_on_text(missing)?;
        let at = match name {
            "ljust" => text.len(),
            "zfill" if text.starts_with(['+', '-']) => 1,
            _ => 0,
        };
        self.new_text([&text[..at], &fill.to_string().repeat(missing), &text[at..]].concat())
    }
}

/// A count that is unlimited when it is left out or negative.
fn limit(count: Option<&Val>) -> Option<usize> {
    Some(usize::try_from(count.map_or(Some(-1), Val::as_int)?).unwrap_or(usize::MAX))
}

fn query(text: &str, name: &str, arguments: &[&str]) -> Option<Kind> {
    let position = |found: Option<usize>| Kind::Int(found.map_or(-1, |at| text[..at].chars().count() as i64));
    // Python's classes of characters differ from Rust's beyond ASCII.
    let is_all = |test: fn(&u8) -> bool| {
        text.is_ascii().then(|| Kind::Bool(!text.is_empty() && text.as_bytes().iter().all(test)))
    };
    match (name, arguments) {
        ("find", [part]) => Some(position(text.find(part))),
        ("rfind", [part]) => Some(position(text.rfind(part))),
        ("index", [part]) => Some(position(Some(text.find(part)?))),
        ("count", [part]) => Some(Kind::Int(text.matches(part).count() as i64)),
        ("isdigit" | "isdecimal" | "isnumeric", []) => is_all(u8::is_ascii_digit),
        ("isalpha", []) => is_all(u8::is_ascii_alphabetic),
        ("isalnum", []) => is_all(u8::is_ascii_alphanumeric),
        _ => None,
    }
}

fn transform(text: &str, name: &str, arguments: &[&str]) -> Option<String> {
    let strips = |letter: char| arguments.first().map_or(letter.is_whitespace(), |set| set.contains(letter));
    Some(match (name, arguments) {
        ("lower", []) => text.to_lowercase(),
        ("upper", []) => text.to_uppercase(),
        ("capitalize", []) if text.is_ascii() => capitalized(text),
        ("title", []) if text.is_ascii() => {
            text.split_inclusive(|letter: char| !letter.is_alphabetic()).map(capitalized).collect()
        }
        ("strip", [] | [_]) => text.trim_matches(strips).to_owned(),
        ("lstrip", [] | [_]) => text.trim_start_matches(strips).to_owned(),
        ("rstrip", [] | [_]) => text.trim_end_matches(strips).to_owned(),
        ("removeprefix", [prefix]) => text.strip_prefix(prefix).unwrap_or(text).to_owned(),
        ("removesuffix", [suffix]) => text.strip_suffix(suffix).unwrap_or(text).to_owned(),
        _ => return None,
    })
}

fn capitalized(ascii: &str) -> String {
    let (first, rest) = ascii.split_at(ascii.len().min(1));
    first.to_ascii_uppercase() + &rest.to_ascii_lowercase()
}
