use trainlint_analysis::run::{Datum, Event, Fact, Stage};

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::draws::{array_at, chance_mirroring, draws, is_seeded, mask_position};
use crate::engine::run::facts::Facts;
use crate::engine::run::passes::Passes;
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("transformed-apart", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    let passes = Passes::of(cx.trace);
    let findings = passes.training_samples().filter_map(|samples| {
        let fetches = draws(samples).next()?;
        let finding = match mask_position(fetches.first()?) {
            Some(mask) => drawn_apart(cx, samples, fetches, mask)
                .or_else(|| mirrored_alone(cx, fetches, mask))
                .or_else(|| flipped_across(cx, fetches, mask)),
            None => boxes_left_behind(cx, samples),
        };
        Some(finding?.because(samples.fact("built"), "the dataset is made here"))
    });
    findings.collect()
}

/// A library's random transform moves the image, and the mask is not part of that draw.
fn drawn_apart(cx: &Context, samples: &Event, fetches: &[Fact], position: usize) -> Option<RunFinding> {
    let (image, mask) = (array_at(fetches.first()?, 0)?, array_at(fetches.first()?, position)?);
    let is_shared = |step: &Fact| mask.list("random").iter().any(|own| own.int("draw") == step.int("draw"));
    let step = image.list("random").iter().find(|step| step.is("is_geometric") && !is_shared(step))?;
    let name = step.text("name")?;
    let twin = mask.list("random").iter().find(|own| own.text("name") == Some(name));
    // One seed before both calls gives them the same draw.
    if twin.is_some() && is_seeded(cx.trace, samples) {
        return None;
    }
    let fate = if twin.is_some() { "its mask gets a draw of its own" } else { "its mask stays as it is" };
    let message = format!("`{name}` moves the image at random, but {fate}");
    let finding = cx.report_at(&RULE, Stage::Data, step.place("place"), message);
    let finding = finding.because(step.fact("name"), "the transform is made here");
    Some(
        finding.because(
            twin.map_or(mask.fact("made"), |twin| twin.fact("place")),
            "the mask is transformed here",
        ),
    )
}

/// The user's own code flips or turns one of the two on some draws, and treats the other alike on all.
fn mirrored_alone(cx: &Context, fetches: &[Fact], mask: usize) -> Option<RunFinding> {
    let first = fetches.first()?;
    if !array_at(first, 0)?.list("random").is_empty() {
        return None;
    }
    [(0, mask, "image", "mask"), (mask, 0, "mask", "image")].into_iter().find_map(
        |(moved, other, one, another)| {
            let (step, with, without) = chance_mirroring(fetches, moved)?;
            let is_unmoved = are_equal(
                array_at(with, other)?.fact("operations"),
                array_at(without, other)?.fact("operations"),
            );
            let message = format!("On some draws this flips or turns the {one}, but not its {another}");
            is_unmoved.then(|| cx.report_at(&RULE, Stage::Data, step.place("place"), message))
        },
    )
}

/// One draw flips the image along one axis, and the mask along another.
fn flipped_across(cx: &Context, fetches: &[Fact], position: usize) -> Option<RunFinding> {
    fetches.iter().find_map(|fetch| {
        let (image, mask) = (array_at(fetch, 0)?, array_at(fetch, position)?);
        let ([one], [other]) = (image.list("mirrorings"), mask.list("mirrorings")) else { return None };
        let message = "This flips the mask along another axis than its image";
        let finding = cx.report_at(&RULE, Stage::Data, other.place("place"), message);
        (one.int("axis")? != other.int("axis")?)
            .then(|| finding.because(one.fact("place"), "the image is flipped here"))
    })
}

/// The image is flipped on some draws, and for every sample that was tried, all else stays the same.
fn boxes_left_behind(cx: &Context, samples: &Event) -> Option<RunFinding> {
    let is_boxes = |array: &Fact| matches!(array.ints("shape").as_deref(), Some([(1..), 4..=6]));
    let flips = draws(samples).map(|fetches| {
        let (step, with, without) = chance_mirroring(fetches, 0)?;
        let pairs: Vec<_> = with.items().iter().zip(without.items()).skip(1).collect();
        let is_same = |(one, other): &(&Fact, &Fact)| {
            ["items", "operations"]
                .iter()
                .all(|key| !one.list(key).is_empty() && are_equal(one.fact(key), other.fact(key)))
        };
        let boxes: Vec<_> = pairs.into_iter().filter(|(array, _)| is_boxes(array)).collect();
        (!boxes.is_empty() && boxes.iter().all(is_same)).then_some(step)
    });
    let flips: Vec<_> = flips.collect::<Option<_>>()?;
    let message = "On some draws this flips or turns the image, but its boxes stay where they were";
    Some(cx.report_at(&RULE, Stage::Data, flips.first()?.place("place"), message))
}

fn are_equal(one: &Fact, other: &Fact) -> bool {
    match (&one.datum, &other.datum) {
        (Datum::List(ones), Datum::List(others)) => {
            ones.len() == others.len() && ones.iter().zip(others).all(|(one, other)| are_equal(one, other))
        }
        (Datum::Text(one), Datum::Text(other)) => one == other,
        _ => one.as_float().is_some() && one.as_float() == other.as_float(),
    }
}
