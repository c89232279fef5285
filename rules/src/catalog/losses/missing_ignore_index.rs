use std::cell::OnceCell;

use trainlint_analysis::frameworks::torch::{
    Fill, Framework, Loss, LossKind, OpKind, Role, TargetHistory, is_void,
};
use trainlint_analysis::python::semantic::{Argument, Call, Expr, Value};
use trainlint_analysis::python::syntax::{BinaryOp, ExprKind};
use trainlint_analysis::source::Location;

use super::activations::is_shared;
use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Fix, Rule, Severity};

pub(crate) static RULE: Rule = rule!("missing-ignore-index", Warning).on_code(&[&triggers::LOSS], check);

struct VoidLabel {
    /// The void label, as the argument should spell it.
    value: String,
    location: Location,
    note: String,
    /// Ignoring it changes only batches that would crash: the author ignores it elsewhere, and it is no class.
    is_certain: bool,
}

/// What the file as a whole says about void labels, worked out when it is first needed.
struct Surroundings<'p> {
    /// The losses that do ignore a void label, each with its argument.
    ignoring: Vec<(Loss<'p>, Expr<'p>)>,
    data_fills: OnceCell<Vec<Fill<'p>>>,
    supplier: OnceCell<Option<(Expr<'p>, &'static str)>>,
    tests_for_255: OnceCell<bool>,
}

fn check(cx: &Context) -> Vec<Finding> {
    let file = Surroundings {
        ignoring: cx.losses().iter().filter_map(|&loss| Some((loss, ignored_by(loss)?))).collect(),
        data_fills: OnceCell::new(),
        supplier: OnceCell::new(),
        tests_for_255: OnceCell::new(),
    };
    cx.judge_losses(|loss| {
        let target = loss
            .target()
            .filter(|_| loss.kind.takes_class_ids() && loss.option("ignore_index") == Argument::Absent)?;
        let history = target.target_history();
        if history.is_filtered || (loss.kind == LossKind::OneHot && has_room_for_void(loss)) {
            return None;
        }
        let evidence = unread_parameter(loss)
            .or_else(|| sibling_loss(&file, loss, target))
            .or_else(|| history.fills.iter().find_map(|&fill| filled(loss, fill)))
            .or_else(|| {
                Some(supplied_by(
                    target.void_dataset()?.expr,
                    "its masks mark the borders of objects with 255",
                ))
            })
            .or_else(|| void_in_data(cx, &file, loss, &history));
        if let Some(evidence) = evidence {
            return Some(warning(cx, loss, evidence));
        }
        let is_unguarded = takes_argument(loss)
            && history.is_from_data
            && history.fills.is_empty()
            && file.ignoring.is_empty();
        let is_risky = is_unguarded && is_for_segmentation(loss, &history);
        (is_risky && !file.tests_for_255.get_or_init(|| cx.file.tests_labels_for(255))).then(|| note(loss))
    })
}

fn warning<'p>(cx: &Context<'p>, loss: Loss<'p>, void: VoidLabel) -> Finding {
    let VoidLabel { value, location, note, is_certain } = void;
    let label = if value.parse::<i64>().is_ok() {
        format!("the void label {value}")
    } else {
        format!("void labels (`{value}`)")
    };
    let message = if takes_argument(loss) {
        format!("`{}` has no `ignore_index`, but its target can hold {label}", loss.name)
    } else {
        format!("`{}` fails on {label}, which its target can hold: mask those pixels first", loss.name)
    };
    let finding = Finding::new(&RULE, loss.call.expr.location(), message).with_related(location, note);
    finding.with_related(loss.settings.expr.location(), "the criterion is made here").with_fix(fix(
        loss,
        &value,
        is_certain && !is_shared(cx, loss),
    ))
}

fn note(loss: Loss) -> Finding {
    let message =
        format!("`{}` has no `ignore_index`: a void pixel (often 255) in a mask would crash it", loss.name);
    let finding = Finding::new(&RULE, loss.call.expr.location(), message);
    finding.with_severity(Severity::Info).with_fix(fix(loss, "255", false))
}

fn takes_argument(loss: Loss) -> bool {
    loss.framework == Framework::Torch && loss.kind != LossKind::OneHot
}

fn fix(loss: Loss, value: &str, safe: bool) -> Option<Fix> {
    let edit = edits::add_argument(loss.settings, &format!("ignore_index={value}"))
        .filter(|_| takes_argument(loss))?;
    Some(Fix::new(format!("Add `ignore_index={value}`"), safe, [edit]))
}

fn has_room_for_void(one_hot: Loss) -> bool {
    one_hot.option("num_classes").given().is_none_or(|classes| match classes.int() {
        Some(count) => count > 255,
        // `num_classes + 1`, where the void label is `num_classes`.
        None => matches!(classes.kind(), ExprKind::Binary { op: BinaryOp::Add, .. }),
    })
}

/// `value` as it can be written in the loss's settings: by its name if that is in reach there.
fn spelled<'p>(loss: Loss<'p>, value: Expr<'p>) -> Option<String> {
    match value.variable_at(loss.settings.expr) {
        Some(variable) => Some(variable.to_owned()),
        None => Some(value.int()?.to_string()),
    }
}

fn unread_parameter(loss: Loss) -> Option<VoidLabel> {
    let user = loss.call.expr.function()?;
    let ancestry = user.class().map(|class| class.ancestry()).unwrap_or_default();
    let constructors = ancestry.into_iter().filter_map(|class| class.own_method("__init__"));
    std::iter::once(user).chain(constructors).find_map(|owner| {
        let param = owner.params().iter().find(|param| Role::VoidLabel.is_suggested_by(&param.name.text))?;
        let (name, stored_as) =
            (&param.name.text, owner.unused_param(&param.name.text, user.class())?.stored_as);
        let default = param.default.map(|default| owner.stmt.expr(default));
        let settings_owner = loss.settings.expr.function();
        let value = match stored_as {
            _ if settings_owner.is_some_and(|it| it.is(owner)) => name.to_string(),
            Some(attribute) if settings_owner.is_some_and(|it| it.class() == user.class()) => {
                attribute.text().to_owned()
            }
            _ => spelled(loss, default?)?,
        };
        let is_default_anyway = default.and_then(Expr::int).is_some_and(|it| is_ignored_anyway(loss, it));
        if is_default_anyway && owner.name() != "__init__" && !owner.callers().is_empty() {
            return None;
        }
        let location = owner.stmt.file.tree().location(param.name.range);
        // A caller may pass a class, and the loss would then change.
        Some(VoidLabel {
            value,
            location,
            note: format!("`{name}` is accepted but never read"),
            is_certain: false,
        })
    })
}

fn is_ignored_anyway(loss: Loss, label: i64) -> bool {
    loss.settings.default_of("ignore_index") == Some(Value::Int(label))
}

/// The `ignore_index` of a loss, if it is meant for void labels and not for a class.
fn ignored_by(loss: Loss<'_>) -> Option<Expr<'_>> {
    loss.option("ignore_index").given().filter(|value| value.int().is_none_or(is_void))
}

fn sibling_loss<'p>(file: &Surroundings<'p>, loss: Loss<'p>, target: Expr<'p>) -> Option<VoidLabel> {
    let bare = |target: Expr<'p>| target.before(&[OpKind::Convert, OpKind::Reshape, OpKind::Resize]);
    let ours = bare(target).origins();
    file.ignoring.iter().find_map(|&(other, ignored)| {
        let (here, there) = (loss.call.expr, other.call.expr);
        let is_on_same_target = bare(other.target()?).origins()[..] == ours[..];
        let is_beside = !here.is(there) && !here.excludes(there) && !there.excludes(here);
        if !is_on_same_target || !is_beside || ignored.int().is_some_and(|it| is_ignored_anyway(loss, it)) {
            return None;
        }
        let note = "another loss on the same target ignores it".to_owned();
        let value =
            spelled(loss, ignored).or_else(|| (!takes_argument(loss)).then(|| ignored.text().to_owned()))?;
        Some(VoidLabel {
            value,
            location: edits::argument_location(other.settings, ignored),
            note,
            is_certain: matches!(ignored.fixed_value(), Some(Value::Int(_))),
        })
    })
}

fn filled<'p>(loss: Loss<'p>, fill: Fill<'p>) -> Option<VoidLabel> {
    if is_ignored_anyway(loss, fill.value) {
        return None;
    }
    let note = format!("labels are filled with {} here", fill.value);
    let value = spelled(loss, fill.at).unwrap_or_else(|| fill.value.to_string());
    Some(VoidLabel { value, location: fill.at.location(), note, is_certain: false })
}

fn supplied_by(dataset: Expr, note: &str) -> VoidLabel {
    VoidLabel {
        value: "255".to_owned(),
        location: dataset.location(),
        note: note.to_owned(),
        is_certain: false,
    }
}

/// Evidence in the code that supplies the file's data, for a target that cannot be followed all the way there.
fn void_in_data<'p>(
    cx: &Context<'p>,
    file: &Surroundings<'p>,
    loss: Loss<'p>,
    history: &TargetHistory<'p>,
) -> Option<VoidLabel> {
    // An author who ignores void labels in one loss has thought about the others.
    if !history.is_from_data
        || history.reaches_dataset
        || loss.is_named_as_image_level()
        || !file.ignoring.is_empty()
    {
        return None;
    }
    let from_fill =
        file.data_fills.get_or_init(|| cx.file.data_fills()).iter().find_map(|&fill| filled(loss, fill));
    from_fill.or_else(|| {
        let (supplier, note) = (*file.supplier.get_or_init(|| cx.file.void_label_supplier()))?;
        // A target that is known to come from another library dataset has nothing to do with it.
        let is_other = |made: Call<'p>| {
            made.library_name().is_some_and(|name| {
                name.framework().is_some()
                    && !name.has_void_labels()
                    && name.leaf() != "Cityscapes"
                    && name.is_in("datasets")
            })
        };
        if history.loaders.iter().flat_map(|loader| loader.datasets()).any(is_other) {
            return None;
        }
        Some(supplied_by(supplier, note))
    })
}

fn is_for_segmentation<'p>(loss: Loss<'p>, history: &TargetHistory<'p>) -> bool {
    let datasets = history.loaders.iter().flat_map(|loader| loader.datasets());
    let model = loss.input().map(|input| input.gradient().sources).unwrap_or_default();
    let models = model.into_iter().filter_map(|output| output.as_call()?.callee().values().only()?.as_call());
    let mut made = datasets.chain(models).filter_map(|call| call.library_name());
    let is_dense =
        made.any(|name| name.is_in("segmentation") || name.package() == "segmentation_models_pytorch");
    (is_dense || loss.is_named_as_segmentation()) && !loss.has_image_level_target()
}
