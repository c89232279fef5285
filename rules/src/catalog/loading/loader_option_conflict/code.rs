use trainlint_analysis::frameworks::torch::{DataLoader, Framework};
use trainlint_analysis::python::semantic::{Argument, Expr, Origin, Value};

use super::{RULE, SHUFFLE_WITH_SAMPLER, needs_workers};
use crate::engine::code::{Context, edits};
use crate::{Finding, Fix};

pub(super) fn check(cx: &Context) -> Vec<Finding> {
    let loaders =
        cx.loaders().iter().filter(|loader| loader.framework == Framework::Torch && !loader.is_subclass);
    loaders
        .flat_map(|&loader| [without_workers(loader), shuffled_sampler(loader), beside_batch_sampler(loader)])
        .flatten()
        .collect()
}

fn without_workers(loader: DataLoader) -> Option<Finding> {
    let workers = loader.option("num_workers");
    // With a default of 0, the run crashes unless someone remembers to override it.
    let zero = workers
        .given()
        .filter(|it| !it.is_tested())
        .and_then(Expr::constant)
        .filter(|it| it.value == Value::Int(0));
    let has_none = workers == Argument::Absent || zero.is_some();
    let options: Vec<_> = ["persistent_workers", "prefetch_factor"]
        .into_iter()
        .filter(|it| has_none && is_on(loader, it))
        .collect();
    let finding =
        conflict(loader, &options, needs_workers(options.first()?), zero.is_none_or(|it| !it.is_default))?;
    Some(
        zero.into_iter()
            .fold(finding, |finding, zero| finding.with_related(zero.source.location(), "the count is 0")),
    )
}

fn shuffled_sampler(loader: DataLoader) -> Option<Finding> {
    let sampler = object(loader, "sampler").filter(|_| is_on(loader, "shuffle"))?;
    let is_random = sampler.values().all(|made| {
        made.as_call().and_then(|call| call.library_name()).is_some_and(|name| name.leaf().contains("Random"))
    });
    Some(
        conflict(loader, &["shuffle"], SHUFFLE_WITH_SAMPLER.to_owned(), is_random)?
            .with_related(sampler.location(), "the sampler"),
    )
}

fn beside_batch_sampler(loader: DataLoader) -> Option<Finding> {
    let batches = object(loader, "batch_sampler")?;
    let has_size = loader
        .option("batch_size")
        .given()
        .and_then(Expr::fixed_value)
        .is_some_and(|size| size != Value::Int(1));
    let is_given = |&option: &&str| match option {
        "batch_size" => has_size,
        "sampler" => object(loader, option).is_some(),
        _ => is_on(loader, option),
    };
    let options: Vec<_> =
        ["batch_size", "shuffle", "drop_last", "sampler"].into_iter().filter(is_given).collect();
    let option = options.first()?;
    let message =
        format!("`{option}` cannot be combined with a `batch_sampler`, which makes the batches itself");
    Some(conflict(loader, &options, message, false)?.with_related(batches.location(), "the batch sampler"))
}

fn is_on(loader: DataLoader, option: &str) -> bool {
    // An option that is put in a dict under some condition may go with other settings.
    let is_certain = |value: &Expr| {
        value.stmt().id == loader.call.expr.stmt().id || value.stmt().conditions().next().is_none()
    };
    loader.option(option).given().filter(is_certain).and_then(Expr::fixed_truth) == Some(true)
}

/// The argument, if it is certainly an object and not `None`.
fn object<'p>(loader: DataLoader<'p>, option: &str) -> Option<Expr<'p>> {
    let is_made = |origin: &Origin| {
        origin.instance_of().is_some()
            || origin
                .as_call()
                .and_then(|call| call.library_name())
                .is_some_and(|name| name.leaf().ends_with("Sampler") || name.leaf() == "range")
    };
    loader
        .option(option)
        .given()
        .filter(|value| !value.values().is_empty() && value.values().iter().all(is_made))
}

fn conflict(loader: DataLoader, options: &[&str], message: String, safe: bool) -> Option<Finding> {
    let place = edits::argument_location(loader.call, loader.option(options.first()?).given()?);
    let written =
        options.iter().map(|option| loader.call.written_keyword(option)).collect::<Option<Vec<_>>>();
    let removal = written.and_then(|unwanted| edits::remove_arguments(loader.call, &unwanted));
    // Other callers may give workers, and want the option.
    let is_only_use = loader.call.expr.function().is_none_or(|function| function.callers().len() < 2);
    let title = format!("Remove `{}`", options.join("` and `"));
    Some(
        Finding::new(&RULE, place, message)
            .with_fix(removal.map(|edits| Fix::new(title, safe && is_only_use, edits))),
    )
}
