//! `str()`, `repr()`, `str.format` and `%`.

use std::sync::LazyLock;

use regex::Regex;

use super::super::Interpreter;
use super::super::calls::Arguments;
use super::super::heap::{Kind, SequenceKind, Val};
use crate::python::value::python_repr;
use crate::python::value::{Data, Key, Spec};

static PERCENT_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\(([^()]*)\))?([-+ 0]*)([0-9]*)(?:\.([0-9]+))?([sdirfFeEgGxXo%])")
        .expect("the pattern is valid")
});

impl Interpreter<'_> {
    /// `{value!conversion:spec}`
    pub fn format_field(&mut self, value: &Val, conversion: Option<char>, spec: &str) -> Option<String> {
        self.format_with(value, conversion, &Spec::parse(spec)?)
    }

    fn format_with(&mut self, value: &Val, conversion: Option<char>, spec: &Spec) -> Option<String> {
        self.spend(1)?;
        self.spend_on_text(spec.width)?;
        let data = match (conversion, self.snapshot(value)?) {
            (None, value) if *spec != Spec::default() => value.data,
            (None | Some('s'), value) if value.as_str().is_some() => value.data,
            (None | Some('s' | 'r'), value) => Data::Str(python_repr(&value)?.into()),
            _ => return None,
        };
        spec.apply(&data).filter(|text| self.spend_on_text(text.len()).is_some())
    }

    pub fn brace_format(&mut self, template: &str, arguments: &Arguments) -> Option<String> {
        arguments.is_exact().then(|| self.fill_braces(template, arguments, &mut 0))?
    }

    fn fill_braces(&mut self, template: &str, arguments: &Arguments, next: &mut usize) -> Option<String> {
        let (mut text, mut rest) = (String::new(), template);
        while let Some(at) = rest.find(['{', '}']) {
            text.push_str(&rest[..at]);
            rest = &rest[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                text.push_str(&rest[..1]);
                rest = &rest[2..];
                continue;
            }
            let end = field_end(rest)?;
            let (field, spec) = rest[1..end].split_once(':').unwrap_or((&rest[1..end], ""));
            let (field, conversion) = match field.split_once('!') {
                Some((field, conversion)) => (field, Some(conversion.parse().ok()?)),
                None => (field, None),
            };
            let value = self.field_value(field, arguments, next)?;
            let spec = self.nested(|this| this.fill_braces(spec, arguments, next))?;
            text.push_str(&self.format_field(&value, conversion, &spec)?);
            rest = &rest[end + 1..];
        }
        Some(text + rest)
    }

    /// `name`, `0` or nothing, followed by any `[index]`.
    fn field_value(&mut self, field: &str, arguments: &Arguments, next: &mut usize) -> Option<Val> {
        let mut parts = field.split('[');
        let mut value = match parts.next()? {
            "" => arguments.positional.get(std::mem::replace(next, *next + 1))?,
            name => match name.parse::<usize>() {
                Ok(position) => arguments.positional.get(position)?,
                Err(_) => &arguments.keywords.slots.get(name)?.value,
            },
        }
        .clone();
        for part in parts {
            let index = part.strip_suffix(']')?;
            let index = index
                .parse::<u32>()
                .map_or_else(|_| Kind::Str(index.into()), |number| Kind::Int(number.into()));
            value = self.item(&value, &self.make(index))?;
        }
        self.flow.join(&value.derived_from);
        Some(value)
    }

    pub fn percent_format(&mut self, template: &str, operand: &Val) -> Option<String> {
        let mut values = match self.sequence(operand) {
            Some((SequenceKind::Tuple, _)) => self.items(operand)?.into_iter(),
            _ => vec![operand.clone()].into_iter(),
        };
        let (mut text, mut rest) = (String::new(), template);
        while let Some((before, after)) = rest.split_once('%') {
            self.spend(1)?;
            text.push_str(before);
            let field = PERCENT_FIELD.captures(after)?;
            rest = &after[field[0].len()..];
            let kind: char = field[5].parse().ok()?;
            if kind == '%' {
                text.push('%');
                continue;
            }
            let value = match field.get(1) {
                Some(key) => self.required(self.dict_id(operand)?, &Key::from(key.as_str()), "KeyError")?,
                None => values.next()?,
            };
            let precision = field.get(4).map(|digits| digits.as_str().parse()).transpose().ok()?;
            let width = if field[3].is_empty() { 0 } else { field[3].parse().ok()? };
            let spec = Spec::from_percent(&field[2], width, precision, kind);
            text.push_str(&match kind {
                's' | 'r' => self.format_with(&value, Some(kind), &spec)?,
                'd' | 'i' => {
                    self.format_with(&value.with(value.as_number()?.whole(f64::trunc)?.into()), None, &spec)?
                }
                _ => self.format_with(&value, None, &spec)?,
            });
        }
        (values.len() == 0 || self.dict_id(operand).is_some()).then(|| text + rest)
    }
}

/// The offset of the brace that closes the field at the start of `text`.
fn field_end(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, brace) in text.match_indices(['{', '}']) {
        depth = if brace == "{" { depth + 1 } else { depth.checked_sub(1)? };
        if depth == 0 {
            return Some(at);
        }
    }
    None
}
