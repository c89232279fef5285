//! Attributes of modules, classes and instances.

use super::{Argument, Call, Class, Expr, File, Function, Origin, Parameter};
use crate::python::hooks;
use crate::python::syntax::{ParamKind, StmtKind};

impl<'p> Expr<'p> {
    /// The origins of this expression, which is `object.name`.
    pub(super) fn attribute_origins(self, object: Self, name: &'p str) -> Vec<Origin<'p>> {
        let local = self.file.index().reaching_attribute(self.id);
        let mut origins: Vec<_> =
            local.defs.iter().flat_map(|&def| self.file.def_origins(def, self.frame)).collect();
        if !local.maybe_unbound {
            return origins;
        }
        let owners = object.values();
        let is_updated = owners.iter().any(|owner| matches!(owner, Origin::Updated(_)));
        for owner in if is_updated { object.initial_values() } else { owners }.present() {
            let saved = || Some(hooks::saved_argument(object, name)?.to_vec());
            let declared = self.file.declared_attribute(owner, name).or_else(saved);
            let mut found = declared.unwrap_or_else(|| vec![Origin::Expr(self)]);
            if !matches!(owner, Origin::Library(_) | Origin::Function(_) | Origin::Instance(_)) {
                let home = owner.as_expr().map(|made| made.file).filter(|home| *home != self.file);
                let stored = [Some(self.file), home]
                    .into_iter()
                    .flatten()
                    .flat_map(|file| file.stored_on(object, name));
                found.extend(stored);
            }
            origins.extend(found);
        }
        origins
    }
}

impl<'p> File<'p> {
    /// What the making of `owner` says about its attribute.
    fn declared_attribute(self, owner: Origin<'p>, name: &'p str) -> Option<Vec<Origin<'p>>> {
        match owner {
            Origin::Library(parent) => Some(vec![self.program().library(parent.0, name)]),
            Origin::Module(stem) => Some(self.program().module_member(stem, name)),
            Origin::Class(class) => class.ancestry().into_iter().find_map(|class| class.member(name, None)),
            Origin::Instance(class) => instance_attribute(&class.ancestry(), owner, name),
            Origin::Param(function, position) => {
                let is_options = matches!(&*function.params()[position].name.text, "args" | "opt" | "opts");
                is_options.then(|| function.stmt.file.option_defaults(name, None))?
            }
            _ => {
                let call = owner.as_call()?;
                if matches!(call.name(), Some("parse_args" | "parse_known_args")) {
                    let parser = call.receiver().and_then(|parser| parser.values().only()?.as_expr());
                    return parser.unwrap_or(call.expr).file.option_defaults(name, parser);
                }
                match call.library_name() {
                    Some(made) if made.is("builtins", "super") => inherited_attribute(call, name),
                    Some(made) if hooks::is_namespace(made) => {
                        Some(call.keyword(name).given()?.origins().to_vec())
                    }
                    _ => instance_attribute(&owner.instance_of()?.ancestry(), owner, name),
                }
            }
        }
    }

    /// What the file assigns to `object.name` from outside the object's class.
    fn stored_on(self, object: Expr<'p>, name: &str) -> Vec<Origin<'p>> {
        let stores = self.index().stores_to(name).iter().filter(|&&(target, _)| {
            let target = self.expr(target);
            target
                .as_attribute()
                .is_some_and(|(owner, _)| owner.as_name() != Some("self") && owner.may_be(object))
        });
        stores.flat_map(|&(target, def)| self.def_origins(def, self.expr(target).frame)).collect()
    }
}

/// `super().name`
fn inherited_attribute<'p>(call: Call<'p>, name: &'p str) -> Option<Vec<Origin<'p>>> {
    let method = call.expr.function().filter(|method| method.implicit_params() == 1)?;
    let receiver = *method.param_origins(0).first()?;
    method.class()?.ancestry().into_iter().skip(1).find_map(|class| class.member(name, Some(receiver)))
}

/// Any method may assign the attribute, but an `__init__` that always does so hides the bases' values.
fn instance_attribute<'p>(
    ancestry: &[Class<'p>],
    instance: Origin<'p>,
    name: &'p str,
) -> Option<Vec<Origin<'p>>> {
    let mut origins = Vec::new();
    for &class in ancestry {
        let file = class.stmt.file;
        if class.is_incomplete() {
            origins.push(Origin::Unknown);
        }
        for &(target, def) in file.index().stores_within(name, &file.tree()[class.stmt.id].exprs) {
            let target = file.expr(target);
            if let Some(method) = target.function().filter(|method| method.name() != "__init__")
                && target.self_class() == Some(class)
            {
                let method =
                    if matches!(instance, Origin::Instance(_)) { method } else { method.bound_to(instance) };
                origins.extend(file.def_origins(def, method.stmt.frame));
            }
        }
        if let Some(init) = class.own_method("__init__").filter(|init| init.implicit_params() == 1) {
            let stored = file.index().at_exit(Some(init.stmt.id), &init.params()[0].name.text, Some(name));
            if !stored.defs.is_empty() {
                let frame = constructor(instance, init).stmt.frame;
                origins.extend(stored.defs.into_iter().flat_map(|def| file.def_origins(def, frame)));
            }
            if !stored.maybe_unbound {
                break;
            }
        }
        if let Some(init) = class.own_method("__init__")
            && let Some(value) = hooks::registered_attribute(init, name)
        {
            origins.extend(constructor(instance, init).stmt.expr(value.id).origins().iter());
            break;
        }
        if let Some(member) =
            class.field_argument(instance, name).or_else(|| class.member(name, Some(instance)))
        {
            origins.extend(member);
            break;
        }
    }
    Some(origins).filter(|origins| !origins.is_empty())
}

/// `init` as it ran for `instance`, reached through each `super().__init__(…)` on the way.
fn constructor<'p>(instance: Origin<'p>, init: Function<'p>) -> Function<'p> {
    let first = match instance {
        Origin::Instance(class) => class.method("__init__"),
        _ => instance.as_call().and_then(|call| call.entries().pop()),
    };
    let next = |current: &Function<'p>| {
        current.stmt.calls().find(|call| call.name() == Some("__init__"))?.entries().pop()
    };
    std::iter::successors(first, next)
        .find(|current| current.is(init))
        .unwrap_or_else(|| init.bound_to(instance))
}

impl<'p> Class<'p> {
    /// A name bound in the class's own body. With a `receiver`, methods are bound and properties are read.
    pub(super) fn member(self, name: &str, receiver: Option<Origin<'p>>) -> Option<Vec<Origin<'p>>> {
        let defs = self.stmt.file.index().at_exit(Some(self.stmt.id), name, None).defs;
        let origins = defs.iter().flat_map(|&def| self.stmt.file.def_origins(def, self.stmt.frame));
        let bind = |origin: Origin<'p>| match (origin, receiver) {
            (Origin::Function(method), Some(receiver)) if method.has_decorator("property") => {
                method.bound_to(receiver).returns().flat_map(Expr::origins).collect()
            }
            (Origin::Function(method), _) if method.has_decorator("classmethod") => {
                vec![Origin::Function(method.bound_to(Origin::Class(self)))]
            }
            (Origin::Function(method), Some(receiver)) => vec![Origin::Function(method.bound_to(receiver))],
            _ => match origin.as_call().filter(|call| call.is_library("dataclasses", "field")) {
                Some(field) => {
                    field.keyword("default").given().map_or(vec![Origin::Unknown], |it| it.origins().to_vec())
                }
                None => vec![origin],
            },
        };
        (!defs.is_empty()).then(|| origins.flat_map(bind).collect())
    }

    /// What the construction of a dataclass, or a class like one, passes for its field.
    fn field_argument(self, instance: Origin<'p>, name: &str) -> Option<Vec<Origin<'p>>> {
        let fields = self.body().filter_map(|stmt| match stmt.kind() {
            StmtKind::AnnAssign { target, .. } => stmt.expr(*target).as_name(),
            _ => None,
        });
        let fields: Vec<_> = fields.map(|name| Parameter { name, kind: ParamKind::Positional }).collect();
        if !fields.iter().any(|field| field.name == name) || self.method("__init__").is_some() {
            return None;
        }
        match instance.as_call()?.bind(fields, name) {
            Argument::Given(value) => Some(value.origins().to_vec()),
            Argument::Unknown => Some(vec![Origin::Unknown]),
            Argument::Absent => None,
        }
    }
}
