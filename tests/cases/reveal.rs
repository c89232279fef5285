//! Answers the questions of `# reveal:`. A case that expects no finding also passes when the analysis has
//! failed, so these pin down what it knows.

use trainlint_analysis::frameworks::torch::Gradient;
use trainlint_analysis::python::semantic::{Constant, Expr, File, Origin, Stmt, Value};
use trainlint_analysis::python::syntax::StmtKind;

const UNKNOWN: &str = "unknown";

/// The answer about the value that the statement on `line` computes, assigns or returns.
pub fn answer(file: File, line: u32, question: &str) -> Result<String, String> {
    let on_line = file.stmts().filter(|stmt| stmt.location().start().line == line);
    let subject =
        on_line.filter_map(value_of).last().ok_or("no statement with a value starts on this line")?;
    Ok(match question {
        "value" => alternatives(subject.constants().unwrap_or_default().into_iter().map(constant)),
        "origin" => alternatives(subject.values().given().map(origin)),
        "ancestry" => alternatives(subject.values().given().filter_map(ancestry)),
        "gradient" => gradient(&subject.gradient()),
        "mode" => alternatives(subject.in_each_context().into_iter().map(|it| lowercase(it.grad_mode()))),
        "dtype" => alternatives(subject.dtype().map(|(dtype, _)| lowercase(dtype))),
        _ => return Err(format!("`{question}` is not a question that `# reveal:` knows")),
    })
}

fn value_of(stmt: Stmt<'_>) -> Option<Expr<'_>> {
    match *stmt.kind() {
        StmtKind::Expr(value) | StmtKind::Return(Some(value)) => Some(stmt.expr(value)),
        _ => Some(stmt.as_assignment()?.1),
    }
}

/// Sorted, since the order in which the analysis finds them means nothing.
fn alternatives(all: impl IntoIterator<Item = String>) -> String {
    let mut all = Vec::from_iter(all);
    all.sort();
    all.dedup();
    if all.is_empty() { UNKNOWN.to_owned() } else { all.join(" | ") }
}

fn lowercase(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn constant(constant: Constant) -> String {
    let value = match constant.value {
        Value::None => "None".to_owned(),
        Value::Bool(truth) => if truth { "True" } else { "False" }.to_owned(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Str(text) => format!("{text:?}"),
        Value::Cores(times) => format!("{times} * cores"),
    };
    if constant.is_default { format!("{value} by default") } else { value }
}

fn origin(origin: Origin) -> String {
    if let Some(class) = origin.instance_of() {
        return format!("instance of {}", class.name());
    }
    if let Some(name) = origin.as_call().and_then(|call| call.library_name()) {
        return format!("{}()", name.0);
    }
    match origin {
        Origin::Expr(expr) => format!("`{}`", expr.text()),
        Origin::Updated(earlier) => format!("`{}` updated", earlier.text()),
        Origin::Part { whole, .. } => format!("item of `{}`", whole.text()),
        Origin::Param(function, position) => format!("parameter {}", function.params()[position].name.text),
        Origin::Library(name) => name.0.to_owned(),
        Origin::Module(stem) => format!("module {}", crate::project::name_of(stem)),
        Origin::Function(function) => match function.class() {
            Some(class) => format!("method {}.{}", class.name(), function.name()),
            None => format!("function {}", function.name()),
        },
        Origin::Class(class) => format!("class {}", class.name()),
        Origin::Instance(_) | Origin::Overridable | Origin::Unknown => UNKNOWN.to_owned(),
    }
}

fn ancestry(origin: Origin) -> Option<String> {
    let class = if let Origin::Class(class) = origin { class } else { origin.instance_of()? };
    let own = class.ancestry().into_iter().map(|class| class.name());
    Some(own.chain(class.library_bases().into_iter().map(|base| base.0)).collect::<Vec<_>>().join(", "))
}

fn gradient(gradient: &Gradient) -> String {
    match gradient.fatal_cut() {
        Some(cut) => format!("cut by {}", lowercase(cut.kind)),
        None if gradient.is_surely_live() => "live".to_owned(),
        None if gradient.is_live() => "likely".to_owned(),
        None if gradient.may_be_live() => UNKNOWN.to_owned(),
        None => "none".to_owned(),
    }
}
