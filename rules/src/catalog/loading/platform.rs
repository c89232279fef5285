//! The system that a project is written for, as its own files show it. The machine that checks it plays no part.

use std::path::Path;

use trainlint_analysis::TextRange;
use trainlint_analysis::python::semantic::File;
use trainlint_analysis::python::syntax::{Expr, ExprKind, Tree};
use trainlint_analysis::source::{Location, Source};
use trainlint_analysis::workspace::Reader;

/// The top folders in which data lies on Linux servers, Colab and Kaggle.
const LINUX_FOLDERS: [&str; 9] =
    ["home", "root", "mnt", "media", "data", "scratch", "workspace", "content", "kaggle"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum System {
    Linux,
    /// Windows or macOS.
    Other,
}

/// What ties the project of `file` to Linux, and a note that says so. A path of another system outranks it,
/// since whoever runs a downloaded project edits only the paths that they need.
pub(super) fn linux_evidence(file: File) -> Option<(Location, &'static str)> {
    let reader = file.reader();
    let root = reader.project_root(file.path());
    let sources = reader.project_sources(&root);
    let trees =
        sources.iter().filter(|source| may_hold_path(source)).filter_map(|it| reader.tree(it.path()).ok());
    let paths: Vec<_> = trees.flat_map(|tree| absolute_paths(&tree)).collect();
    if paths.iter().any(|(system, _)| *system == System::Other) {
        return None;
    }
    match paths.iter().find(|(_, path)| path.path() == file.path()).or(paths.first()) {
        Some((_, path)) => Some((path.clone(), "this path is of Linux")),
        None => Some((shell_script(reader, file.path(), &root)?, "this script is for Linux")),
    }
}

/// Spares most files of a project the parser.
fn may_hold_path(source: &Source) -> bool {
    let text = source.text();
    text.match_indices(['"', '\'']).any(|(quote, _)| system_of(&text[quote + 1..]).is_some())
}

fn absolute_paths(tree: &Tree) -> Vec<(System, Location)> {
    let is_appended = |expr: &Expr| {
        let outer = expr.parent.map(|outer| &tree[outer].kind);
        matches!(outer, Some(ExprKind::Binary { right, .. }) if tree[*right].range == expr.range)
    };
    // The text as it is written, since `"D:\train"` is meant as a path whatever its escapes give.
    let strings =
        tree.exprs.iter().filter(|expr| matches!(expr.kind, ExprKind::Str(_) | ExprKind::FString(_)));
    let path = |expr: &Expr| {
        let (_, text) = tree.text(expr.range).split_once(['"', '\''])?;
        Some((system_of(text)?, tree.location(expr.range)))
    };
    strings.filter(|expr| !is_appended(expr)).filter_map(path).collect()
}

/// The system of the absolute path with which `text` starts.
fn system_of(text: &str) -> Option<System> {
    if let [drive, b':', b'/' | b'\\', ..] = text.as_bytes() {
        return if drive.is_ascii_uppercase() { Some(System::Other) } else { None };
    }
    let path = text.strip_prefix('/')?;
    let (folder, rest) = path.split_at(path.find(|letter: char| !letter.is_ascii_alphabetic())?);
    if !rest.trim_start_matches(|digit: char| digit.is_ascii_digit()).starts_with('/') {
        return None;
    }
    match folder {
        "Users" | "Volumes" => Some(System::Other),
        _ if LINUX_FOLDERS.contains(&folder) => Some(System::Linux),
        _ => None,
    }
}

/// A `.sh` file beside `script`, or in a folder between it and the project's `root`.
fn shell_script(reader: &Reader, script: &Path, root: &Path) -> Option<Location> {
    let folders = script.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    let entries = folders.flat_map(|folder| reader.list(folder)).map(|(path, _)| path);
    let first = entries.filter(|path| path.extension().is_some_and(|extension| extension == "sh")).min()?;
    Some(Location::new(&reader.source(&first).ok()?, TextRange::default()))
}
