use std::path::{Path, PathBuf};

use trainlint_analysis::config::{Mode, ProblemKind, is_identifier, is_loadable};
use trainlint_analysis::source::Location;
use trainlint_analysis::workspace::{EntryKind, normalize};

use crate::engine::config::{Context, Mistake};
use crate::engine::rule::rule;
use crate::spelling::nearest;
use crate::{Edit, Fix, Rule};

pub(super) static RULE: Rule = rule!("missing-base", Error).on_config(check).naming_its_cause();

fn check(cx: &Context) -> Vec<Mistake> {
    let mistakes = cx.config.problems.iter().filter_map(|problem| match &problem.kind {
        ProblemKind::MissingBase(path) => Some(mistake(cx, &problem.location, path)),
        _ => None,
    });
    mistakes.collect()
}

fn mistake(cx: &Context, entry: &Location, missing: &Path) -> Mistake {
    let written = cx.spelling_of(entry);
    let message = format!("The base `{}` does not exist", cx.path_in_project(missing));
    let Some((meant, spelling)) =
        meant_file(cx, missing).and_then(|it| Some((it.clone(), spell(cx, written, &it)?)))
    else {
        let hint = empty_folder(cx, missing)
            .map(|name| format!("; `{name}` is empty, as a Git submodule is until it is fetched"));
        return Mistake::new(message + &hint.unwrap_or_default()).at(entry, "The base");
    };
    let only_lacks_extension = meant.with_extension("") == missing;
    let quote = entry.text().chars().last().filter(|_| cx.config.mode != Mode::Lazy).map(String::from);
    let edit =
        Edit::replace(entry.clone(), format!("{quote}{spelling}{quote}", quote = quote.unwrap_or_default()));
    let fix = Fix::new(format!("Change it to `{spelling}`"), only_lacks_extension, [edit]);
    Mistake::new(format!("{message}; did you mean `{spelling}`?")).at(entry, "The base").with_fix(Some(fix))
}

/// The name of the last folder on the way to `missing` that exists, if it holds nothing.
fn empty_folder<'a>(cx: &Context, missing: &'a Path) -> Option<&'a str> {
    let last = missing.ancestors().find(|folder| cx.reader.kind(folder) == Some(EntryKind::Folder))?;
    last.file_name()?.to_str().filter(|_| cx.reader.list(last).is_empty())
}

/// Tries the extension, then the end of the path from other folders, then a similar name.
fn meant_file(cx: &Context, missing: &Path) -> Option<PathBuf> {
    let is_free = |path: &PathBuf| {
        path != cx.config.path() && cx.config.bases.iter().all(|base| base.path.as_ref() != Some(path))
    };
    let mut file = missing.as_os_str().to_owned();
    if !is_loadable(missing) {
        file.push(".py");
    }
    let file = PathBuf::from(file);
    let parts: Vec<_> = file.iter().collect();
    let root = cx.reader.project_root(cx.config.path());
    let folders = || cx.config.path().ancestors().skip(1).take_while(|folder| folder.starts_with(&root));
    let tails = (1..parts.len()).map(|start| parts[start..].iter().collect::<PathBuf>());
    let moved = tails.flat_map(|tail| folders().map(move |folder| folder.join(&tail)));
    let moved =
        std::iter::once(file.clone()).chain(moved).filter(is_free).find(|path| cx.reader.is_file(path));

    moved.or_else(|| {
        let files = cx.reader.list(file.parent()?).into_iter().map(|(path, _)| path).filter(is_free);
        let files: Vec<_> = files.filter(|path| path.extension() == file.extension()).collect();
        let written = file.file_stem()?.to_str()?;
        // `schedule_20k` is another experiment than `schedule_200k`, not its right spelling.
        let digits = |name: &str| name.matches(|it: char| it.is_ascii_digit()).collect::<String>();
        let stems = files.iter().filter_map(|it| it.file_stem()?.to_str());
        let stem = nearest(written, stems.filter(|stem| digits(stem) == digits(written)))?;
        files.iter().find(|path| path.file_stem().is_some_and(|it| it == stem)).cloned()
    })
}

/// The way from the config's folder to `file`: how many folders up, and then the names down.
fn relative<'a>(cx: &Context, file: &'a Path) -> Option<(usize, Vec<&'a str>)> {
    let mut folders = cx.config.path().ancestors().skip(1).enumerate();
    let (ups, below) = folders.find_map(|(ups, shared)| Some((ups, file.strip_prefix(shared).ok()?)))?;
    Some((ups, below.iter().map(|part| part.to_str()).collect::<Option<_>>()?))
}

/// How the config names `file`, in the manner of the entry that is `written`.
fn spell(cx: &Context, written: &str, file: &Path) -> Option<String> {
    let (folder, (ups, below)) = (cx.config.path().parent()?, relative(cx, file)?);
    if cx.config.mode == Mode::Lazy {
        let module = below.join(".").strip_suffix(".py")?.to_owned();
        let is_importable = written.starts_with('.') && module.split('.').all(is_identifier);
        return is_importable.then(|| ".".repeat(ups + 1) + &module);
    }
    // An entry that is computed, absolute or in another package is not ours to rewrite.
    let is_plain = |text: &str| !text.contains(['\'', '"', '{', '\\', ':']);
    let is_literal = cx.config.bases.iter().any(|base| base.path == Some(normalize(&folder.join(written))));
    let start = if ups == 0 && written.starts_with("./") { "./".to_owned() } else { "../".repeat(ups) };
    Some(start + &below.join("/")).filter(|path| is_literal && is_plain(written) && is_plain(path))
}
