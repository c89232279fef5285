//! Whether a project tells only two classes apart. Its masks are then usually saved as 0 and 255, which a
//! division by 255 turns into the right ids.

use trainlint_analysis::frameworks::torch::{LossKind, names};
use trainlint_analysis::python::semantic::{Argument, Call, Expr, File};
use trainlint_analysis::python::syntax::ArgKind;

/// A place that shows it, in `file`, in a file that trains or in one that reads the command line.
pub(super) fn evidence(file: File<'_>) -> Option<Expr<'_>> {
    let training = ["backward", "training_step", "add_argument"]
        .into_iter()
        .flat_map(|word| file.others_with_word(word));
    std::iter::once(file).chain(training).find_map(|file| {
        let counts = file.calls().flat_map(class_counts);
        let mut counts =
            counts.chain(file.exprs().filter(|it| it.written_name().is_some_and(names::is_class_count)));
        counts.find(|count| is_one_or_two(*count)).or_else(|| binary_loss(file))
    })
}

fn is_one_or_two(count: Expr) -> bool {
    matches!(count.assigned_value().unwrap_or(count).int(), Some(1 | 2))
}

/// The call's arguments for a number of classes, and the defaults of such parameters that it leaves out.
fn class_counts(call: Call<'_>) -> Vec<Expr<'_>> {
    // A layer's channels say nothing of the model's.
    if call.library_name().is_some_and(|name| name.package() == "torch") {
        return Vec::new();
    }
    if call.name() == Some("add_argument") {
        let is_count = call.arg_values().filter_map(Expr::string).take(1).any(names::is_class_count);
        return Vec::from_iter(call.keyword("default").given().filter(|_| is_count));
    }
    let keywords = call
        .args()
        .iter()
        .filter(|arg| matches!(&arg.kind, ArgKind::Keyword(name) if names::is_class_count(name)));
    let mut counts: Vec<_> = keywords.map(|arg| call.expr.at(arg.value)).collect();
    for function in call.entries() {
        for param in function.params().iter().filter(|param| names::is_class_count(&param.name.text)) {
            counts.extend(match function.argument(&param.name.text) {
                Argument::Absent => param.default.map(|default| function.stmt.expr(default)),
                other => other.given(),
            });
        }
    }
    counts
}

fn binary_loss(file: File<'_>) -> Option<Expr<'_>> {
    file.losses().into_iter().find_map(|loss| match loss.kind {
        LossKind::Bce | LossKind::BceWithLogits => Some(loss.call.expr),
        _ => loss.input()?.class_count().filter(|count| is_one_or_two(*count)),
    })
}
