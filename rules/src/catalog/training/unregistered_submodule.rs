use trainlint_analysis::frameworks::torch::Framework;
use trainlint_analysis::python::semantic::{Class, Expr, Function, Origin, Stmt, Update};
use trainlint_analysis::python::syntax::{ComprehensionKind, ExprKind, StmtKind};

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Fix, Rule};

pub(crate) static RULE: Rule = rule!("unregistered-submodule", Warning).on_code(&[&triggers::CLASS], check);

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for class in cx.file.classes().filter(|class| !class.is_incomplete()) {
        let assignments = class.methods().flat_map(Function::stmts).filter_map(|stmt| stmt.as_assignment());
        for (target, value) in assignments.filter(|(target, _)| target.self_class() == Some(class)) {
            let Some(container) = plain_container(value) else { continue };
            let Some(layer) = members(class, target, value).into_iter().find(|member| is_new_layer(*member))
            else {
                continue;
            };
            if class.module_framework() != Some(Framework::Torch) || is_registered_too(class, target, value) {
                continue;
            }
            let message = format!(
                "{} is a plain {}, so the layers in it are not trained, saved or moved to the GPU",
                edits::quote(target),
                if container == "ModuleList" { "list" } else { "dict" }
            );
            let finding = Finding::new(&RULE, target.location(), message)
                .with_related(layer.location(), "this layer has weights");
            findings.push(finding.with_fix(fix(value, container)));
        }
    }
    findings
}

/// The module that should stand in for this list or dict.
fn plain_container(value: Expr) -> Option<&'static str> {
    let made = Some(value)
        .filter(|it| it.as_name().is_none())
        .or_else(|| value.initial_values().only()?.as_expr())?;
    match made.kind() {
        ExprKind::List(_) => Some("ModuleList"),
        ExprKind::Dict(_) => Some("ModuleDict"),
        ExprKind::Comprehension(made) => {
            Some(if made.kind == ComprehensionKind::Dict { "ModuleDict" } else { "ModuleList" })
        }
        _ => match made.as_call()?.name()? {
            "list" => Some("ModuleList"),
            "dict" | "OrderedDict" => Some("ModuleDict"),
            _ => None,
        },
    }
}

/// What is put in the container, when it is made and afterwards.
fn members<'p>(class: Class<'p>, target: Expr<'p>, value: Expr<'p>) -> Vec<Expr<'p>> {
    let stores = class.stores_to(target.written_name().unwrap_or_default());
    let stores: Vec<_> = stores.filter(|store| store.assigned_value().is_none()).collect();
    let earlier_updates = value
        .dependencies()
        .into_iter()
        .filter(|part| value.as_name().is_some() && part.as_name() == value.as_name() && *part != value);
    let added =
        stores.iter().copied().chain(earlier_updates).filter_map(Expr::update).flat_map(Update::added);
    let made = value.initial_values().only().and_then(|origin| origin.as_expr());
    // `[model]` is the usual way to keep a model out of the parameters on purpose.
    let is_hideout = |made: &Expr| made.as_items().is_some_and(|items| items.len() == 1);
    let spread = |whole: Expr<'p>| match whole.kind() {
        ExprKind::Comprehension(made) => vec![whole.at(made.element)],
        ExprKind::List(_) | ExprKind::Dict(_) => whole.children().collect(),
        _ => whole
            .as_call()
            .filter(|_| plain_container(whole).is_some())
            .map_or(vec![whole], |call| call.arg_values().collect()),
    };
    if made.as_ref().is_some_and(is_hideout)
        && !stores.iter().any(|store| store.function() == target.function())
    {
        return Vec::new();
    }
    made.into_iter().chain(added).flat_map(spread).collect()
}

/// Bare parameters do not count: in a plain list they are nearly always updated by hand.
fn is_new_layer(member: Expr) -> bool {
    let is_kept_elsewhere = |made: Expr| {
        made.assigned_to().is_some_and(|name| {
            let is_stored = |used: Expr| {
                used.parent().is_none() && used.assigned_to().is_some_and(|it| it.self_class().is_some())
            };
            made.parent().is_none() && (name.self_class().is_some() || name.later_uses().any(is_stored))
        })
    };
    member.values().all(|origin| {
        origin.as_call().is_some_and(|call| {
            call.makes_weights() && !is_kept_elsewhere(call.expr) && !call.is_library("torch", "Parameter")
        })
    })
}

fn is_registered_too<'p>(class: Class<'p>, target: Expr<'p>, value: Expr<'p>) -> bool {
    let is_ours = |part: Expr| {
        part.is_written_like(target) || (value.as_name().is_some() && part.is_written_like(value))
    };
    let inherited = class.ancestry().into_iter().skip(1).flat_map(Class::methods).map(|method| method.stmt);
    let users: Vec<_> = inherited
        .filter(|method| method.exprs().any(|part| part.is_written_like(target)))
        .chain([class.stmt])
        .collect();
    let stmts = || users.iter().flat_map(|user| user.walk());
    if stmts().any(|stmt| hands_to_module(stmt, &is_ours)) || names_each_member(stmts(), value, &is_ours) {
        return true;
    }
    users.iter().flat_map(|user| user.calls()).any(|call| match call.name() {
        Some("add_module" | "register_module" | "register_parameter" | "setattr" | "__setattr__") => {
            call.arg_values().last().is_some_and(|it| it.value().is_none() && !it.is_sequence())
        }
        Some("Sequential" | "ModuleList" | "ModuleDict" | "ParameterList" | "ParameterDict") => {
            call.expr.walk().any(is_ours)
        }
        // Whatever else is handed the container may register it.
        _ => {
            call.arg_values().any(|arg| arg.walk().take(2).any(is_ours) && arg.as_subscript().is_none())
                && call.library_name().is_none_or(|name| name.package() != "builtins")
                && call.expr.function().is_some_and(|it| it.name() == "__init__")
        }
    })
}

/// Whether it puts the container, or each member in turn, in `_modules` or in a container that is a module.
fn hands_to_module<'p>(stmt: Stmt<'p>, is_ours: &impl Fn(Expr<'p>) -> bool) -> bool {
    let stored = || match *stmt.kind() {
        StmtKind::AugAssign { target, value, .. } => Some((stmt.expr(target), stmt.expr(value))),
        StmtKind::Expr(call) => {
            let call = stmt.expr(call).as_call()?;
            matches!(call.name()?, "append" | "extend" | "insert" | "update").then_some(())?;
            call.receiver().zip(call.arg_values().last())
        }
        _ => stmt.as_assignment().and_then(|(item, value)| Some((item.as_subscript()?.0, value))),
    };
    let is_member = |name: Expr<'p>| {
        stmt.loops().any(|each| {
            matches!(each.kind(), StmtKind::For { iter, .. } if each.binds(name) && each.expr(*iter).walk().any(is_ours))
        })
    };
    stored().is_some_and(|(holder, value)| {
        value.walk().any(|part| is_ours(part) || is_member(part))
            && (holder.written_name() == Some("_modules") || holder.initial_values().all(Origin::is_module))
    })
}

/// Whether the members become attributes of `self`, by unpacking or one by one.
fn names_each_member<'p>(
    stmts: impl Iterator<Item = Stmt<'p>>,
    container: Expr<'p>,
    is_ours: &impl Fn(Expr<'p>) -> bool,
) -> bool {
    let is_attribute = |target: &Expr| target.self_class().is_some();
    let mut named = 0;
    for (target, value) in stmts.filter_map(Stmt::as_assignment) {
        if is_ours(value) && target.as_items().is_some_and(|items| items.iter().all(is_attribute)) {
            return true;
        }
        let pairs = target.as_items().zip(value.as_items()).unwrap_or((vec![target], vec![value]));
        let is_member = |value: &Expr<'p>| value.as_subscript().is_some_and(|(whole, _)| is_ours(whole));
        named +=
            pairs.0.iter().zip(&pairs.1).filter(|(to, from)| is_attribute(to) && is_member(from)).count();
    }
    // Where the length is unknown, one alias such as `self.head = self.layers[-1]` leaves the rest out.
    named >= length(container).unwrap_or(0).max(2)
}

fn length(container: Expr) -> Option<usize> {
    let ExprKind::Comprehension(made) = container.kind() else { return Some(container.items()?.len()) };
    let range = container.at(made.generators.first()?.iter).as_call().filter(|it| it.args().len() == 1)?;
    range.positional(0).filter(|_| range.name() == Some("range"))?.int()?.try_into().ok()
}

fn fix(value: Expr, container: &str) -> Option<Fix> {
    let (nn, import) = edits::spell_module(value, "torch.nn")?;
    let edits = import.into_iter().chain(edits::surround(value, &format!("{nn}.{container}("), ")"));
    Some(Fix::new(format!("Use `nn.{container}`"), false, edits))
}
