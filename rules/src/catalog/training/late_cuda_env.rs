use trainlint_analysis::python::semantic::{Call, Expr, File, Stmt, Value};
use trainlint_analysis::python::syntax::ExprKind;

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Fix, Rule, Severity};

pub(crate) static RULE: Rule = rule!("late-cuda-env", Warning).on_code(&[&triggers::ENVIRONMENT], check);

const VISIBLE_DEVICES: &str = "CUDA_VISIBLE_DEVICES";
const VARIABLES: &[&str] = &[VISIBLE_DEVICES, "CUDA_LAUNCH_BLOCKING"];

fn check(cx: &Context) -> Vec<Finding> {
    if !cx.file.exprs().any(|expr| set_variable(expr).is_some()) {
        return Vec::new();
    }
    let script: Vec<_> =
        cx.file.top_level().filter(|stmt| stmt.as_function().is_none()).flat_map(Stmt::effects).collect();
    let runs = cx.file.functions().map(|function| function.stmt.effects()).chain([script]);
    cx.demote_dead_code(runs.flat_map(|effects| late_settings(cx, &effects)))
}

fn late_settings<'p>(cx: &Context<'p>, effects: &[Expr<'p>]) -> Vec<Finding> {
    let runs = |effect: Expr| !effect.call_stack().any(|it| it.stmt().is_skipped());
    let report = |(position, &setting): (usize, &Expr<'p>)| {
        let (variable, value) = set_variable(setting)?;
        if setting.file != cx.file || !runs(setting) {
            return None;
        }
        let earlier = effects[..position].iter().filter_map(|effect| effect.as_call());
        let start = earlier
            .filter(|call| !call.expr.excludes(setting))
            .find(|call| starts_cuda(*call, variable) && runs(call.expr))?;
        // The same value was set in time. So it is for a setup helper that runs again, unless plainly given another.
        let is_repeated = |&first: &Expr<'p>| {
            let Some((name, earlier)) = set_variable(first) else { return false };
            let is_same = if first.is(setting) {
                literals(earlier) == literals(value)
            } else {
                let is_certain = first.stmt().conditions().next().is_none();
                is_certain && value.fixed_value().is_some() && earlier.fixed_value() == value.fixed_value()
            };
            name == variable && is_same && runs(first)
        };
        if effects.iter().take_while(|effect| **effect != start.expr).any(is_repeated) {
            return None;
        }
        // A child process reads the variable afresh.
        if effects[position..].iter().filter_map(|effect| effect.as_call()).any(starts_process) {
            return None;
        }
        let mut message = format!("`{variable}` is set after CUDA has started, so it has no effect");
        let mut severity = RULE.severity;
        let is_first_gpu = variable == VISIBLE_DEVICES && value.fixed_value() == Some(Value::Str("0"));
        if is_first_gpu && !uses_every_gpu(cx.file) {
            message += "; GPU 0 is the default anyway";
            severity = Severity::Info;
        }
        let finding = Finding::new(&RULE, setting.stmt().location(), message)
            .with_severity(severity)
            .with_related(start.expr.location(), "CUDA starts here");
        Some(finding.with_fix(fix(setting.stmt(), start.expr)))
    };
    effects.iter().enumerate().filter_map(report).collect()
}

/// Then the devices that were meant to be hidden are used too.
fn uses_every_gpu(file: File) -> bool {
    file.calls_named("device_count").next().is_some()
        || file.calls_named("DataParallel").any(|call| call.argument_named("device_ids").given().is_none())
}

/// The strings and numbers from which the value is computed, keys of a config included.
fn literals(value: Expr<'_>) -> Vec<Value<'_>> {
    let parts = value.dependencies().into_iter();
    parts
        .filter(|part| matches!(part.kind(), ExprKind::Str(_) | ExprKind::Int(_)))
        .filter_map(Expr::value)
        .collect()
}

fn set_variable(effect: Expr<'_>) -> Option<(&str, Expr<'_>)> {
    let is_environment = |expr: Expr| expr.library_name().is_some_and(|name| name.is("os", "environ"));
    let (key, value) = match (effect.as_subscript(), effect.as_call()) {
        (Some((map, key)), _) if effect.assigned_value().is_some() && is_environment(map) => {
            (key, effect.assigned_value()?)
        }
        (_, Some(call)) if call.method_on("update").is_some_and(is_environment) => {
            let given = |name| call.keyword(name).given().or_else(|| call.positional(0)?.entry(name).given());
            return VARIABLES.iter().find_map(|&name| Some((name, given(name)?)));
        }
        (_, Some(call))
            if call.method_on("setdefault").is_some_and(is_environment)
                || (call.name() == Some("putenv") && call.is_library("os", "putenv")) =>
        {
            (call.positional(0)?, call.positional(1)?)
        }
        _ => return None,
    };
    Some((key.string().filter(|name| VARIABLES.contains(name))?, value))
}

fn starts_cuda(call: Call, variable: &str) -> bool {
    let in_cuda = call
        .library_name()
        .filter(|name| name.package() == "torch" && name.is_in("cuda"))
        .map(|name| name.leaf());
    match in_cuda {
        // Asking fixes the list of devices, but launches nothing.
        Some("is_available") => variable == VISIBLE_DEVICES,
        Some(leaf) => matches!(
            leaf,
            "init"
                | "set_device"
                | "current_device"
                | "synchronize"
                | "get_device_name"
                | "get_device_properties"
        ),
        None => call.moves_to_gpu(),
    }
}

fn starts_process(call: Call) -> bool {
    // By name, since they are also methods of the object that `get_context` returns.
    matches!(call.name(), Some("Process" | "Pool" | "ProcessPoolExecutor"))
        || call.library_name().is_some_and(|name| {
            name.package() == "subprocess"
                || name.is_in("multiprocessing")
                || matches!(name.leaf(), "system" | "spawn" | "execv" | "execvp" | "popen")
        })
}

fn fix<'p>(setting: Stmt<'p>, start: Expr<'p>) -> Option<Fix> {
    let starters =
        start.call_stack().flat_map(|expr| std::iter::once(expr.stmt()).chain(expr.stmt().ancestors()));
    let first = starters
        .filter(|stmt| stmt.file == setting.file && stmt.block() == setting.block())
        .find(|stmt| stmt.id < setting.id)?;
    let anchor = first.exprs().next()?;
    let is_builtin = |name: Expr| name.library_name().is_some_and(|it| it.package() == "builtins");
    let mut names = setting.exprs().filter(|part| part.as_name().is_some());
    if !names.all(|name| name.is_in_reach_of(anchor) || is_builtin(name)) {
        return None;
    }
    Some(Fix::new("Set it before CUDA starts", false, edits::move_statement(setting, first)?))
}
