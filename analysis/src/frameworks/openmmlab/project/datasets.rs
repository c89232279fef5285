//! Reads the facts of a project's dataset class from its source.

use crate::python::syntax::{ArgKind, ExprId, ExprKind, StmtId, StmtKind, Tree, UnaryOp};
use crate::source::Location;

use super::definition::{Definition, Lineage};
use crate::frameworks::openmmlab::facts::{DatasetFacts, Facts};

impl Lineage {
    /// The facts, and the class list if the project writes one.
    pub fn dataset(&self, facts: Facts) -> (DatasetFacts, Option<Location>) {
        let mut dataset =
            self.root.as_deref().and_then(|root| facts.dataset(root)).cloned().unwrap_or_default();
        let mut class_list = None;
        // A copy of the framework lists files in its own base class, as the release does.
        let is_base =
            |class: &Definition| matches!(class.location().text(), "BaseSegDataset" | "CustomDataset");
        for class in self.classes.iter().rev() {
            if let Some(list) = class.read_classes(&mut dataset) {
                class_list = list;
            }
            class.read_arguments(&mut dataset);
            let own = Lineage { classes: vec![class.clone()], root: None };
            dataset.own_listing |= !is_base(class) && own.overrides(&["load_data_list", "load_annotations"]);
        }
        (dataset, class_list)
    }
}

/// What a constructor does with one of its parent's arguments.
enum Argument<'t> {
    Inherited,
    /// `None` is a value that cannot be read.
    Default(Option<&'t ExprKind>),
    Fixed(Option<&'t ExprKind>),
}

impl Definition {
    /// Returns `None` if the class leaves the inherited list alone.
    fn read_classes(&self, dataset: &mut DatasetFacts) -> Option<Option<Location>> {
        let (tree, body) = (&*self.tree, &self.class()?.body);
        let metainfo = assigned(tree, body, "METAINFO").map(|value| self.constant(value));
        let list = |key: &str| match metainfo {
            Some(metainfo) => dict_item(tree, metainfo, key),
            None => assigned(tree, body, &key.to_uppercase()),
        };
        let is_computed = ["CLASSES", "METAINFO"].iter().any(|name| self.assigns_attribute(name));
        if metainfo.is_none() && list("classes").is_none() && !is_computed {
            return None;
        }
        let names = |key| string_list(tree, self.constant(list(key).filter(|_| !is_computed)?));
        dataset.class_names = names("classes");
        dataset.class_count = dataset.class_names.as_ref().map(Vec::len);
        dataset.thing_count = names("thing_classes").map(|names| names.len());
        Some(list("classes").map(|list| tree.location(tree[list].range)))
    }

    fn read_arguments(&self, dataset: &mut DatasetFacts) {
        let text =
            |kind: &ExprKind| if let ExprKind::Str(text) = kind { Some(text.to_string()) } else { None };
        let flag = |kind: &ExprKind| if let ExprKind::Bool(flag) = kind { Some(*flag) } else { None };
        let int = |kind: &ExprKind| match kind {
            ExprKind::Int(value) => Some(*value),
            ExprKind::Unary { op: UnaryOp::Minus, operand } => {
                if let ExprKind::Int(value) = self.tree[*operand].kind { value.checked_neg() } else { None }
            }
            _ => None,
        };
        self.read("img_suffix", &mut dataset.img_suffix, &mut dataset.fixed, text);
        self.read("seg_map_suffix", &mut dataset.seg_map_suffix, &mut dataset.fixed, text);
        self.read("reduce_zero_label", &mut dataset.reduce_zero_label, &mut dataset.fixed, flag);
        self.read("ignore_index", &mut dataset.ignore_index, &mut dataset.fixed, int);
    }

    fn read<T>(
        &self,
        key: &str,
        value: &mut Option<T>,
        fixed: &mut Vec<String>,
        convert: impl Fn(&ExprKind) -> Option<T>,
    ) {
        match self.argument(key) {
            Argument::Inherited => {}
            Argument::Default(kind) => *value = kind.and_then(convert),
            Argument::Fixed(kind) => {
                *value = kind.and_then(convert);
                fixed.push(key.to_owned());
            }
        }
    }

    fn argument(&self, key: &str) -> Argument<'_> {
        let Some((function, passed)) = self.constructor() else { return Argument::Inherited };
        let tree = &*self.tree;
        let param = |name: &str| function.params.iter().find(|param| param.name.text == name);
        let default = |name: &str| Some(&tree[self.constant(param(name)?.default?)].kind);
        let passed = passed.iter().find(|arg| matches!(&arg.kind, ArgKind::Keyword(name) if name == key));
        // As in `kwargs.setdefault('key', ...)`.
        let is_quoted =
            self.exprs().iter().any(|expr| matches!(&expr.kind, ExprKind::Str(text) if text == key));
        match passed.map(|arg| (arg.value, &tree[arg.value].kind)) {
            Some((_, ExprKind::Name(name))) if name == key => Argument::Default(default(key)),
            Some((_, ExprKind::Name(name))) if param(name).is_some() => Argument::Fixed(None),
            Some((value, _)) => Argument::Fixed(Some(&tree[self.constant(value)].kind)),
            None if param(key).is_some() => Argument::Default(default(key)),
            None if self.assigns_attribute(key) => Argument::Fixed(None),
            None if is_quoted => Argument::Default(None),
            None => Argument::Inherited,
        }
    }

    /// Follows a name to the constant that the class or the module gives it.
    fn constant(&self, id: ExprId) -> ExprId {
        let ExprKind::Name(name) = &self.tree[id].kind else { return id };
        let in_class = self.class().and_then(|class| assigned(&self.tree, &class.body, name));
        in_class
            .filter(|&value| value != id)
            .or_else(|| assigned(&self.tree, &self.tree.body, name))
            .unwrap_or(id)
    }

    /// Whether a method assigns to the attribute, or to a part of it.
    fn assigns_attribute(&self, attribute: &str) -> bool {
        self.exprs().iter().any(|expr| {
            matches!(&expr.kind, ExprKind::Attribute { name, .. } if name == attribute)
                && matches!(&self.tree[expr.stmt].kind, StmtKind::Assign { targets, .. }
                    if targets.iter().any(|&target| self.tree[target].range.contains_range(expr.range)))
        })
    }
}

/// The last value that `block` assigns to `name`.
fn assigned(tree: &Tree, block: &[StmtId], name: &str) -> Option<ExprId> {
    let is_name = |target: &ExprId| matches!(&tree[*target].kind, ExprKind::Name(it) if it == name);
    block.iter().rev().find_map(|&id| match &tree[id].kind {
        StmtKind::Assign { targets, value } if targets.iter().any(is_name) => Some(*value),
        StmtKind::AnnAssign { target, value } if is_name(target) => *value,
        // What `+=` makes of it cannot be read, and neither can a bare name.
        StmtKind::AugAssign { target, .. } if is_name(target) => Some(*target),
        _ => None,
    })
}

fn dict_item(tree: &Tree, dict: ExprId, key: &str) -> Option<ExprId> {
    match &tree[dict].kind {
        ExprKind::Dict(items) => items.iter().find_map(|&(name, value)| {
            matches!(&tree[name?].kind, ExprKind::Str(name) if name == key).then_some(value)
        }),
        ExprKind::Call { args, .. } => args
            .iter()
            .find_map(|arg| matches!(&arg.kind, ArgKind::Keyword(name) if name == key).then_some(arg.value)),
        _ => None,
    }
}

fn string_list(tree: &Tree, list: ExprId) -> Option<Vec<String>> {
    let (ExprKind::List(items) | ExprKind::Tuple(items)) = &tree[list].kind else { return None };
    let name = |&item: &ExprId| {
        if let ExprKind::Str(name) = &tree[item].kind { Some(name.to_string()) } else { None }
    };
    items.iter().map(name).collect::<Option<Vec<_>>>().filter(|names| !names.is_empty())
}
