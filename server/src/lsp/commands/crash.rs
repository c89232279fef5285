//! "Explain crash".

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Deserialize;
use tower_lsp::lsp_types::Url;
use trainlint_rules::Lang;
use trainlint_rules::crashes::{Log, Project};
use trainlint_rules::settings::Overrides;

use super::jobs::Job;
use super::{Page, workspace};
use crate::lsp::convert;
use crate::lsp::snapshot::{self, Snapshot};
use crate::walk;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected the URI of a log, or an object with its `uri` or `text`")]
pub enum Subject {
    Uri(Url),
    /// `near` is a file or folder of the project that crashed.
    File {
        uri: Url,
        near: Option<Url>,
    },
    Text {
        text: String,
        near: Option<Url>,
    },
}

pub fn explain(snapshot: &Snapshot, subject: Subject, job: &Job) -> anyhow::Result<Page> {
    let (log, near) = match subject {
        Subject::Uri(uri) => (read(snapshot, &uri)?, vec![uri]),
        Subject::File { uri, near } => (read(snapshot, &uri)?, [uri].into_iter().chain(near).collect()),
        Subject::Text { text, near } => (Log::from_text(&text), Vec::from_iter(near)),
    };
    let near: Vec<_> = near.iter().filter_map(convert::path).collect();
    let project = match project_folder(snapshot, &near) {
        Some(folder) => check(snapshot, folder, job)?,
        None => Project::default(),
    };
    let lang = snapshot.options.lang;
    let text = log.explain(&project, lang).page(&|file, line| snapshot.line_url(file, line));
    Ok(Page { title: lang.pick("Crash explained", "崩溃分析").to_owned(), text, extension: ".md" })
}

/// The title of the crash in a command's output, if it is a known one.
pub fn recognise(text: &str, lang: Lang) -> Option<&'static str> {
    let explanation = Log::from_text(text).explain(&Project::default(), lang);
    explanation.crashes.first().map(|root| root.crash.title(lang))
}

fn read(snapshot: &Snapshot, uri: &Url) -> anyhow::Result<Log> {
    if let Some(open) = snapshot.documents.get(uri) {
        return Ok(Log::from_text(&open.text));
    }
    let path = snapshot.documents.path_of(uri)?;
    let read = || {
        // Opening a FIFO would wait for a writer.
        ensure!(path.metadata()?.is_file(), "it is not a regular file");
        Ok(Log::read(File::open(&path)?)?)
    };
    read().with_context(|| format!("cannot read `{}`", path.display()))
}

/// Never the folder of a log or a terminal outside the workspace, which may be a whole home folder.
fn project_folder(snapshot: &Snapshot, near: &[PathBuf]) -> Option<PathBuf> {
    let folders = &snapshot.documents.folders;
    let holding = near.iter().find_map(|path| folders.iter().find(|folder| path.starts_with(folder)));
    holding.or(folders.first()).cloned().or_else(|| {
        let is_code = |path: &&PathBuf| snapshot.documents.showing(path, None).is_some_and(|it| it.is_code());
        near.iter().find(is_code).map(|file| snapshot.workspace.reader().project_root(file).to_path_buf())
    })
}

/// Stock files count, since the run that crashed may have been of one.
fn check(snapshot: &Snapshot, folder: PathBuf, job: &Job) -> anyhow::Result<Project> {
    let scratch = snapshot.scratch_workspace();
    let walked = walk::python_files(&scratch, std::slice::from_ref(&folder), &Overrides::default())?;
    let check = |path: &Path, _: &_| snapshot::checked(&scratch.reader(), path).findings.clone();
    let findings = workspace::each_file(&walked, job, check)?.concat();
    Ok(Project { files: walked.files.into_keys().collect(), findings, config: None, working_folder: folder })
}
