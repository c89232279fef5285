//! Which resizes and conversions change pixel values, in OpenCV, Pillow, torchvision and PyTorch.

use trainlint_analysis::frameworks::torch::{Dtype, Link, OpKind, Operation};
use trainlint_analysis::python::semantic::{Argument, Expr};

use crate::engine::code::edits;
use crate::{Edit, Fix};

const BLENDS: &str = "This resize blends neighbouring class ids into ids that were never there";

const MISPLACED_FLAG: &str =
    "The third argument of `cv2.resize` is `dst`, so this flag is ignored and class ids are blended";

pub(super) struct Damage {
    pub message: &'static str,
    pub fix: Option<Fix>,
    /// The fix picks a filter that the author did not ask for.
    pub changes_filter: bool,
}

/// Whether another branch of its function, which may be the one taken, resizes the same input with nearest.
pub(super) fn has_nearest_twin(resize: Operation) -> bool {
    let is_nearest = |arg: Expr| {
        arg.string().or(arg.written_name()).is_some_and(|name| name.to_ascii_lowercase().contains("nearest"))
    };
    let may_run =
        |twin: Expr| twin.guards().into_iter().all(|(test, truth)| test.fixed_truth() != Some(!truth));
    let calls = resize.call.expr.function().into_iter().flat_map(|function| function.stmt.calls());
    calls.filter(|call| call.arg_values().any(is_nearest)).filter_map(|call| call.operation()).any(|twin| {
        twin.kind == OpKind::Resize
            && twin.input.map(Expr::text) == resize.input.map(Expr::text)
            && twin.call.expr.contradicts(resize.call.expr)
            && may_run(twin.call.expr)
            && damage(twin).is_none()
    })
}

pub(super) fn damage(operation: Operation) -> Option<Damage> {
    match (operation.kind, operation.package()) {
        (OpKind::ImageToTensor, _) => scaling(operation),
        (OpKind::Resize, Some("cv2")) => opencv(operation),
        (OpKind::Resize, Some("torchvision")) if operation.name.eq_ignore_ascii_case("resize") => {
            filtered(operation, "interpolation")
        }
        (OpKind::Resize, None) if operation.name == "resize" => filtered(operation, "resample"),
        (OpKind::Resize, Some("torch" | "megengine")) => interpolation(operation),
        _ => None,
    }
}

fn blending(edits: Option<Vec<Edit>>) -> Option<Damage> {
    Some(Damage {
        message: BLENDS,
        changes_filter: true,
        fix: edits.map(|edits| Fix::new("Resize with nearest-neighbour", true, edits)),
    })
}

/// Whether the filter blends, if that can be told from its name.
fn is_smoothing(filter: Expr) -> Option<bool> {
    Some(!filter.library_name()?.leaf().contains("NEAREST"))
}

fn opencv(resize: Operation) -> Option<Damage> {
    let module = resize.call.receiver().map(Expr::text);
    match resize.option(5, "interpolation") {
        Argument::Given(filter) if is_smoothing(filter)? => blending(
            edits::rename_attribute(filter, "INTER_NEAREST")
                .filter(|_| filter.self_class().is_none())
                .map(|edit| vec![edit]),
        ),
        Argument::Absent => {
            match resize.call.positional(2).filter(|third| is_smoothing(*third) == Some(false)) {
                Some(flag) => Some(Damage {
                    message: MISPLACED_FLAG,
                    changes_filter: false,
                    fix: Some(Fix::new(
                        "Pass it as `interpolation=`",
                        true,
                        [Edit::before(flag.location(), "interpolation=")],
                    )),
                }),
                None => blending(
                    module
                        .and_then(|cv2| {
                            edits::add_argument(resize.call, &format!("interpolation={cv2}.INTER_NEAREST"))
                        })
                        .map(|edit| vec![edit]),
                ),
            }
        }
        _ => None,
    }
}

/// Pillow and torchvision, whose default filter leaves palette images and `tv_tensors.Mask` alone.
fn filtered(resize: Operation, keyword: &str) -> Option<Damage> {
    let input = resize.input?;
    let is_mask_type = input.history_has(|link| link.operation().is_some_and(|step| step.name == "Mask"));
    match resize.option(2, keyword) {
        _ if is_mask_type => None,
        Argument::Given(filter) if is_smoothing(filter)? => {
            let is_path = filter.as_attribute().is_some_and(|(owner, _)| owner.library_name().is_some());
            blending(edits::rename_attribute(filter, "NEAREST").filter(|_| is_path).map(|edit| vec![edit]))
        }
        Argument::Absent if input.history_has(|link| link.image_mode() == Some("L")) => {
            let module = if resize.library.is_some() {
                "torchvision.transforms.InterpolationMode"
            } else {
                "PIL.Image"
            };
            let (module, import) = edits::spell_module(resize.settings.expr, module).unzip();
            let nearest = module.filter(|_| import.flatten().is_none()).and_then(|module| {
                edits::add_argument(resize.settings, &format!("{keyword}={module}.NEAREST"))
            });
            blending(nearest.filter(|_| !resize.is_layer()).map(|edit| vec![edit]))
        }
        _ => None,
    }
}

fn interpolation(resize: Operation) -> Option<Damage> {
    let mode = resize.option(3, "mode").given()?;
    mode.string().filter(|name| name.ends_with("linear") || matches!(*name, "bicubic" | "area"))?;
    // Nearest-neighbour refuses `align_corners` and `antialias`.
    let extras: Vec<_> = ["align_corners", "antialias"]
        .iter()
        .filter_map(|name| resize.settings.written_keyword(name))
        .collect();
    let removals = edits::remove_arguments(resize.settings, &extras)
        .filter(|_| !resize.is_layer() && resize.call.positional(4).is_none());
    let quote = mode.text().chars().next().filter(|first| *first == '\'').unwrap_or('"');
    blending(removals.map(|removals| {
        [removals, vec![Edit::replace(mode.location(), format!("{quote}nearest{quote}"))]].concat()
    }))
}

/// `ToTensor` divides 8-bit images by 255, and leaves arrays of other types alone.
fn scaling(conversion: Operation) -> Option<Damage> {
    let is_other_type = conversion.input?.history_has(
        |link| matches!(link, Link::Operation(it) if it.dtype().is_some_and(|dtype| dtype != Dtype::Other)),
    );
    let name = if conversion.is_layer() { "PILToTensor" } else { "pil_to_tensor" };
    let is_pil = conversion.input?.history_has(|link| link.is_made_by("PIL", "open"));
    let renamed = edits::rename_attribute(conversion.settings.callee(), name)
        .filter(|_| is_pil && !conversion.is_layer());
    let fix = renamed.map(|edit| Fix::new(format!("Use `{name}`, which does not scale"), false, [edit]));
    let message = "This divides the class ids by 255, so converting them to integers turns them all into 0";
    (!is_other_type).then_some(Damage { message, fix, changes_filter: false })
}
