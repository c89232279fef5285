//! What a project's dataset class says of its classes and its files.

use std::sync::Arc;

use super::class::{ClassPlace, OwnClass, parent_call};
use crate::cache_key;
use crate::frameworks::openmmlab::facts::{DatasetFacts, ReleaseFacts};
use crate::python::semantic::{Argument, Class, Expr, Origins, Value};
use crate::python::syntax::{BinaryOp, ExprKind};
use crate::source::Location;

/// How many lists one list of classes may be joined from.
const MAX_JOINED: u8 = 8;

/// What the project's classes change in the dataset that they inherit from.
#[derive(Default)]
struct Changes {
    /// `None` if they leave the inherited list alone.
    classes: Option<ClassList>,
    img_suffix: Setting<String>,
    seg_map_suffix: Setting<String>,
    reduce_zero_label: Setting<bool>,
    ignore_index: Setting<i64>,
}

/// A field is `None` if it cannot be read.
#[derive(Default)]
struct ClassList {
    names: Option<Vec<String>>,
    thing_count: Option<usize>,
    location: Option<Location>,
}

/// What constructors do with one argument of the framework's. `None` is a value that cannot be read.
#[derive(Default)]
enum Setting<T> {
    #[default]
    Inherited,
    Default(Option<T>),
    /// A config cannot pass it.
    Fixed(Option<T>),
}

cache_key!(ChangesOf(ClassPlace) -> Arc<Changes>);

impl OwnClass<'_> {
    /// The facts, and the class list if the project writes one.
    pub fn dataset(&self, facts: ReleaseFacts) -> (DatasetFacts, Option<Location>) {
        let changes = self.reader.memo(ChangesOf(self.place.clone()), |reader| {
            Arc::new(self.place.read(reader, changes).unwrap_or_default())
        });
        let mut dataset =
            self.outside_base().and_then(|base| facts.dataset(base)).cloned().unwrap_or_default();
        let fixed = &mut dataset.fixed;
        changes.img_suffix.apply("img_suffix", &mut dataset.img_suffix, fixed);
        changes.seg_map_suffix.apply("seg_map_suffix", &mut dataset.seg_map_suffix, fixed);
        changes.reduce_zero_label.apply("reduce_zero_label", &mut dataset.reduce_zero_label, fixed);
        changes.ignore_index.apply("ignore_index", &mut dataset.ignore_index, fixed);
        dataset.own_listing |= self.overrides(&["load_data_list", "load_annotations"]);

        let Some(list) = &changes.classes else { return (dataset, None) };
        dataset.class_count = list.names.as_ref().map(Vec::len);
        dataset.class_names = list.names.clone();
        dataset.thing_count = list.thing_count;
        (dataset, list.location.clone())
    }
}

impl<T: Clone> Setting<T> {
    fn apply(&self, key: &str, value: &mut Option<T>, fixed: &mut Vec<String>) {
        let (Self::Default(own) | Self::Fixed(own)) = self else { return };
        value.clone_from(own);
        if matches!(self, Self::Fixed(_)) {
            fixed.push(key.to_owned());
        }
    }
}

fn changes(class: Class) -> Changes {
    let (classes, _) = class.up_to_first_outside_base();
    let text = |value: Value| if let Value::Str(text) = value { Some(text.to_owned()) } else { None };
    let flag = |value: Value| if let Value::Bool(flag) = value { Some(flag) } else { None };
    let int = |value: Value| if let Value::Int(number) = value { Some(number) } else { None };
    Changes {
        classes: classes.iter().copied().find_map(class_list),
        img_suffix: setting(&classes, "img_suffix", text),
        seg_map_suffix: setting(&classes, "seg_map_suffix", text),
        reduce_zero_label: setting(&classes, "reduce_zero_label", flag),
        ignore_index: setting(&classes, "ignore_index", int),
    }
}

/// `None` if this class leaves the inherited list alone.
fn class_list(class: Class) -> Option<ClassList> {
    if class.is_incomplete() || ["CLASSES", "METAINFO"].iter().any(|name| assigns_attribute(class, name)) {
        return Some(ClassList::default());
    }
    let (classes, things) = match class.own_attribute("METAINFO") {
        Some(metainfo) => {
            let list =
                |key| written(metainfo.clone()).map_or(Argument::Unknown, |dict| dict.entry(key)).given();
            (list("classes"), list("thing_classes"))
        }
        None => {
            (written(class.own_attribute("CLASSES")?), class.own_attribute("THING_CLASSES").and_then(written))
        }
    };
    let names = |list: Option<Expr>| strings(list?, MAX_JOINED).filter(|names| !names.is_empty());
    Some(ClassList {
        names: names(classes),
        thing_count: names(things).map(|names| names.len()),
        location: classes.map(|list| written(list.values()).unwrap_or(list).location()),
    })
}

fn written(origins: Origins) -> Option<Expr> {
    origins.only()?.as_expr()
}

/// The strings of a list or tuple, which may be converted or joined from others.
fn strings(list: Expr, joins: u8) -> Option<Vec<String>> {
    let (list, joins) = (list.values().only()?.as_expr()?, joins.checked_sub(1)?);
    if let &ExprKind::Binary { left, op: BinaryOp::Add, right } = list.kind() {
        return Some([strings(list.at(left), joins)?, strings(list.at(right), joins)?].concat());
    }
    if let Some(call) = list.as_call()
        && (call.is_library("builtins", "tuple") || call.is_library("builtins", "list"))
    {
        return strings(call.positional(0)?, joins);
    }
    let text =
        |item: Expr| if let Value::Str(text) = item.fixed_value()? { Some(text.to_owned()) } else { None };
    list.as_items()?.into_iter().map(text).collect()
}

/// The nearest class that mentions the argument gives its value. If any class fixes it, no config can pass it.
fn setting<T>(classes: &[Class], key: &str, convert: impl Fn(Value) -> Option<T>) -> Setting<T> {
    let settings: Vec<_> = classes.iter().map(|&class| own_setting(class, key)).collect();
    let nearest = settings.iter().find_map(|setting| match *setting {
        Setting::Inherited => None,
        Setting::Default(value) | Setting::Fixed(value) => {
            Some(value.and_then(Expr::fixed_value).and_then(&convert))
        }
    });
    match nearest {
        None => Setting::Inherited,
        Some(value) if settings.iter().any(|setting| matches!(setting, Setting::Fixed(_))) => {
            Setting::Fixed(value)
        }
        Some(value) => Setting::Default(value),
    }
}

fn own_setting<'p>(class: Class<'p>, key: &str) -> Setting<Expr<'p>> {
    let Some(init) = class.own_method("__init__") else { return Setting::Inherited };
    let param = |name: &str| init.params().iter().find(|param| param.name.text == name);
    let default = || Some(class.stmt.expr(param(key)?.default?));
    let passed = parent_call(init).and_then(|call| Some(call.expr.at(call.written_keyword(key)?.value)));
    // As in `kwargs.setdefault('key', ...)`.
    let is_quoted =
        || class.stmt.exprs().any(|expr| matches!(expr.kind(), ExprKind::Str(text) if text == key));
    match passed {
        Some(value) if value.as_name() == Some(key) && param(key).is_some() => Setting::Default(default()),
        Some(value) if value.as_name().and_then(param).is_some() => Setting::Fixed(None),
        Some(value) => Setting::Fixed(Some(value)),
        None if param(key).is_some() => Setting::Default(default()),
        None if assigns_attribute(class, key) => Setting::Fixed(None),
        None if is_quoted() => Setting::Default(None),
        None => Setting::Inherited,
    }
}

/// Whether code in the class, or after it in its file, assigns to the attribute or to a part of it.
fn assigns_attribute(class: Class, attribute: &str) -> bool {
    class.stmt.file.stores_to(attribute).any(|target| {
        let owner = target.as_attribute().and_then(|(owner, _)| owner.as_name());
        class.stmt.contains(target.stmt()) || owner == Some(class.name())
    })
}
