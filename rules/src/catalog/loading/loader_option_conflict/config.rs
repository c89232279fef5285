use trainlint_analysis::frameworks::openmmlab::{DataLoader, Framework, Node};

use super::{SHUFFLE_WITH_SAMPLER, needs_workers};
use crate::Fix;
use crate::engine::config::{Context, Literal, Mistake, Patch};

pub(super) fn check(cx: &Context) -> Vec<Mistake> {
    cx.setup
        .loaders()
        .flat_map(|loader| [without_workers(cx, &loader), shuffled_sampler(cx, &loader)])
        .flatten()
        .collect()
}

fn without_workers<'c>(cx: &Context<'c>, loader: &DataLoader<'c>) -> Option<Mistake> {
    let own_options = &loader.layers[0];
    let (workers, beside_workers) = match loader.layer_with(loader.workers_key()) {
        Some(layer) => (loader.workers().filter(|workers| workers.value == 0)?.node, layer),
        // A loader without its dataset is part of an override, and the rest may set the count.
        None => (
            own_options.get("dataset").map(|_| own_options.clone()).filter(|_| cx.setup.is_new())?,
            own_options,
        ),
    };
    let option = |key| loader.layer_with(key)?.given(key);
    let prefetch = option("prefetch_factor");
    let persistent = option("persistent_workers").filter(|node| node.value.truth() == Some(true));
    let is_implied = loader.layer_with("persistent_workers").is_none() && persists_by_default(cx);

    let message = match (&persistent, &prefetch) {
        (Some(_), _) => needs_workers("persistent_workers=True"),
        _ if is_implied => {
            needs_workers("persistent_workers") + " (mmsegmentation 0.x turns it on by default)"
        }
        (_, Some(_)) => needs_workers("prefetch_factor"),
        _ => return None,
    };
    let is_stated = workers.value.as_int().is_some();
    let note = if is_stated { "The loader has no workers" } else { "`num_workers` is omitted, so it is 0" };
    let (mut mistake, mut patch) = (Mistake::new(message).because(&workers, note), cx.patch());
    if persistent.is_some() || is_implied {
        let is_own = !own_options.lacks("persistent_workers");
        patch = patch.set(if is_own { own_options } else { beside_workers }, "persistent_workers", false);
    }
    if let Some(prefetch) = &prefetch {
        patch = unset(cx, patch, prefetch, Literal::code("None"));
    }
    for option in persistent.iter().chain(&prefetch) {
        mistake = mistake.because(option, "This needs workers");
    }
    Some(mistake.with_fix(patch.finish_safe("Turn off the options that need workers")))
}

/// Early releases, on which many forks are built, did not have the option.
fn persists_by_default(cx: &Context) -> bool {
    let has_option = || {
        let sources = cx.setup.project.sources();
        let mut builders =
            sources.iter().filter(|source| source.path().ends_with("mmseg/datasets/builder.py"));
        builders.all(|source| source.text().contains("persistent_workers=True"))
    };
    cx.setup.is(Framework::Seg) && cx.setup.is_old() && (!cx.setup.has_own_copy() || has_option())
}

fn shuffled_sampler<'c>(cx: &Context<'c>, loader: &DataLoader<'c>) -> Option<Mistake> {
    let options = loader.layers.first().filter(|_| cx.setup.is_new())?;
    let shuffle = options.flag("shuffle").filter(|shuffle| shuffle.value)?.node;
    let sampler = options.given("sampler")?;
    let mistake = Mistake::new(SHUFFLE_WITH_SAMPLER).because(&shuffle, "`shuffle` is set here");
    Some(mistake.because(&sampler, "The sampler").with_fix(move_into_sampler(cx, &shuffle, &sampler)))
}

fn move_into_sampler<'c>(cx: &Context<'c>, shuffle: &Node<'c>, sampler: &Node<'c>) -> Option<Fix> {
    let patch = unset(cx, cx.patch(), shuffle, false.into());
    let shuffles_by_default = sampler.is_type(&["DefaultSampler", "InfiniteSampler"]);
    match sampler.flag("shuffle") {
        Some(stated) if !stated.value => {
            patch.replace(&stated.node, true).finish("Move `shuffle` into the sampler")
        }
        None if !shuffles_by_default => patch.finish("Leave the order to the sampler"),
        _ => patch.finish_safe("Leave shuffling to the sampler"),
    }
}

/// Removes an option, or overrides it with `neutral` if a base sets it.
fn unset<'c>(cx: &Context, patch: Patch<'c>, option: &Node<'c>, neutral: Literal) -> Patch<'c> {
    let is_only_here =
        option.is_set_in(cx.config.path()) && option.entry().is_some_and(|it| it.overrode.is_none());
    if is_only_here { patch.remove(option) } else { patch.replace(option, neutral) }
}
