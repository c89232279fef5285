//! `copy`, `os`, `os.path` and `mmengine.config`. Paths follow POSIX on every system, so that a config
//! means the same wherever it is checked.

use std::f64::consts;

use rustc_hash::FxHashMap;

use super::super::Interpreter;
use super::super::calls::Arguments;
use super::super::heap::{Id, Kind, Object, SequenceKind, Val};
use crate::python::value::ObjectKind;

/// The value of `module.name`, if it is one that is understood.
pub(in super::super) fn member(path: &str) -> Option<Kind> {
    let kind = match path.rsplit_once('.')? {
        ("math" | "numpy", "pi") => return Some(Kind::Float(consts::PI)),
        ("math" | "numpy", "e") => return Some(Kind::Float(consts::E)),
        ("math" | "numpy", "inf") => return Some(Kind::Float(f64::INFINITY)),
        ("math", "nan") => return Some(Kind::Float(f64::NAN)),
        ("math", "tau") => return Some(Kind::Float(consts::TAU)),
        ("os" | "os.path", "sep") => return Some(Kind::Str("/".into())),
        ("math", _) => ObjectKind::BuiltinFunction,
        ("os", "path") => ObjectKind::Module,
        ("os", "environ")
        | ("mmengine.config", "ConfigDict" | "Config")
        | ("mmengine", "ConfigDict" | "Config") => ObjectKind::Class,
        ("copy", "copy" | "deepcopy")
        | ("os", "getenv")
        | ("os.environ", "get")
        | ("mmengine.config", "read_base")
        | (
            "os.path",
            "abspath" | "basename" | "dirname" | "exists" | "expanduser" | "isabs" | "isdir" | "isfile"
            | "join" | "normpath" | "realpath" | "split" | "splitext",
        ) => ObjectKind::Function,
        _ => return None,
    };
    Some(Kind::Native(path.into(), kind))
}

impl Interpreter<'_> {
    pub fn module_function(&mut self, path: &str, mut arguments: Arguments) -> Option<Val> {
        match path.rsplit_once('.')? {
            (_, "ConfigDict") => {
                let dict = self.new_dict(arguments)?;
                self.as_config_value(&dict)
            }
            ("math", name) => self.math_function(name, arguments.plain()?),
            ("os.path", name) => self.path_function(name, arguments.plain()?),
            ("os", "getenv") | ("os.environ", "get") => {
                let (name, default) = arguments.by_position(0, &["key", "default"])?.split_first()?;
                let value = self.environment_variable(name.as_str()?)?.or_else(|| default.first().cloned());
                Some(value.unwrap_or_else(|| self.make(Kind::None)))
            }
            ("copy", "copy") => self.shallow_copy(arguments.plain()?.first()?),
            ("copy", "deepcopy") => self.deep_copy(arguments.plain()?.first()?, &mut FxHashMap::default()),
            _ => None,
        }
    }

    /// `Some(None)` if it is not set, and `None` if the environment is not to be consulted.
    pub fn environment_variable(&mut self, name: &str) -> Option<Option<Val>> {
        match self.script.environment?.get(name) {
            Some(value) => self.new_text(value).map(Some),
            None => Some(None),
        }
    }

    pub fn shallow_copy(&mut self, value: &Val) -> Option<Val> {
        let copy = match self.object(value) {
            None => return Some(value.clone()),
            Some(&Object::Sequence(shape, _)) if shape != SequenceKind::Iterator => {
                Object::Sequence(shape, self.items_in_any_order(value)?)
            }
            Some(_) => {
                let mut table = self.copy_table(value)?;
                if table.is_config_dict {
                    self.convert_values(&mut table)?;
                }
                Object::Dict(table)
            }
        };
        Some(value.with(self.allocate(copy)))
    }

    /// `copies` keeps what was shared shared.
    pub fn deep_copy(&mut self, value: &Val, copies: &mut FxHashMap<Id, Kind>) -> Option<Val> {
        let Some(id) = value.id() else { return self.spend(1).map(|()| value.clone()) };
        if let Some(copy) = copies.get(&id) {
            return self.spend(1).map(|()| value.with(copy.clone()));
        }
        let copy = self.nested(|this| match &this.heap[id] {
            Object::Sequence(shape, items) => {
                let (shape, items) = (*shape, items.clone());
                let items = items.iter().map(|item| this.deep_copy(item, copies)).collect::<Option<_>>()?;
                Some(Object::Sequence(shape, items))
            }
            Object::Dict(table) => {
                let mut table = table.clone();
                for slot in table.slots.values_mut() {
                    slot.value = this.deep_copy(&slot.value, copies)?;
                }
                if table.is_config_dict {
                    this.convert_values(&mut table)?;
                }
                Some(Object::Dict(table))
            }
            Object::Function(closure) => Some(Object::Function(closure.clone())),
            Object::View(..) | Object::Unknown(_) => Some(Object::Unknown(Vec::new())),
        })?;
        let copy = self.allocate(copy);
        copies.insert(id, copy.clone());
        Some(value.with(copy))
    }

    fn path_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let paths: Vec<_> = arguments.iter().map(Val::as_str).collect::<Option<_>>()?;
        let (first, second) = match (name, paths.as_slice()) {
            ("join", [first, rest @ ..]) => {
                return self.new_text(rest.iter().fold((*first).to_owned(), |path, part| join(path, part)));
            }
            // It is a Windows path, which only `join` treats in a way that works on both systems.
            (_, [path]) if path.contains('\\') => return None,
            ("basename", [path]) => return self.new_text(split(path).1),
            ("dirname", [path]) => return self.new_text(split(path).0),
            ("normpath", [path]) => return self.new_text(normal_path(path)?),
            ("abspath", [path]) if path.starts_with('/') => return self.new_text(normal_path(path)?),
            ("expanduser", [path]) if !path.starts_with('~') => return self.new_text(path),
            ("isabs", [path]) if !path.contains(':') => {
                return Some(self.make(Kind::Bool(path.starts_with('/'))));
            }
            ("split", [path]) => split(path),
            ("splitext", [path]) => {
                let stem = split(path).1.trim_start_matches('.');
                path.split_at(stem.rfind('.').map_or(path.len(), |dot| path.len() - stem.len() + dot))
            }
            _ => return None,
        };
        let pair = vec![self.new_text(first)?, self.new_text(second)?];
        self.new_sequence(SequenceKind::Tuple, pair)
    }
}

fn join(mut path: String, part: &str) -> String {
    if part.starts_with('/') {
        path.clear();
    } else if !path.is_empty() && !path.ends_with('/') {
        path.push('/');
    }
    path + part
}

fn split(path: &str) -> (&str, &str) {
    let (head, tail) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let trimmed = head.trim_end_matches('/');
    (if trimmed.is_empty() { head } else { trimmed }, tail)
}

fn normal_path(path: &str) -> Option<String> {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match (part, parts.last()) {
            ("..", None) if !root.is_empty() => {}
            ("..", Some(last)) if *last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let normal = if parts.is_empty() && root.is_empty() {
        ".".to_owned()
    } else {
        format!("{root}{}", parts.join("/"))
    };
    (!path.starts_with("//")).then_some(normal)
}
