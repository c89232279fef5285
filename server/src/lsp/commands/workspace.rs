//! "Check workspace", and keeping what it found in closed files up to date.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::ensure;
use rayon::prelude::*;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticRelatedInformation, Location, Url};
use trainlint_analysis::workspace::{Change, Inputs, Reader};
use trainlint_rules::Finding;
use trainlint_rules::settings::Overrides;
use trainlint_rules::wording::counted;

use super::Summary;
use super::jobs::Job;
use crate::lsp::convert;
use crate::lsp::options::Options;
use crate::lsp::session::{Changes, Session, lock};
use crate::lsp::snapshot::{self, Snapshot};
use crate::merge::{self, Key};
use crate::walk::{self, Target, Walked};

/// Closed files wait for a longer pause than open ones, since one base may have hundreds of children.
const QUIET: Duration = Duration::from_millis(500);

/// The files in which the last check of the workspace found something.
#[derive(Default)]
pub struct ClosedFiles {
    files: BTreeMap<PathBuf, Arc<FileResult>>,
    /// What has changed since they were checked.
    unheard: Changes,
    /// Another interpreter has been selected since they were checked.
    is_all_stale: bool,
    /// While a check runs, the changes since its snapshot are kept for its results.
    running: usize,
}

/// It holds no text or tree, so a large workspace costs little.
struct FileResult {
    diagnostics: Vec<(Option<Key>, Url, Diagnostic)>,
    inputs: Inputs,
    /// A folder that cannot be listed has none.
    target: Option<Target>,
}

impl ClosedFiles {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.running == 0
    }

    pub fn hear_of(&mut self, change: &Change) {
        if !self.is_empty() {
            self.unheard.add(change);
        }
    }

    pub fn distrust_all(&mut self) {
        self.is_all_stale = !self.is_empty();
    }

    /// One for each cause, as `check` gives them. An open file always shows its own.
    pub fn diagnostics(
        &self,
        options: &Options,
        is_closed: impl Fn(&Path) -> bool,
    ) -> Vec<(Url, Diagnostic)> {
        let closed = self.files.iter().filter(|(path, _)| is_closed(path));
        let diagnostics = closed.flat_map(|(_, result)| &result.diagnostics);
        let groups =
            merge::group(diagnostics.map(|(key, uri, diagnostic)| (key.as_ref(), (uri, diagnostic))));
        let mut merged = Vec::new();
        for ((uri, first), later) in groups {
            let mut diagnostic =
                Diagnostic { message: merge::counting(&first.message, later.len()), ..first.clone() };
            let others = later.into_iter().map(|(uri, other)| DiagnosticRelatedInformation {
                location: Location::new(uri.clone(), other.range),
                message: merge::ALSO_HERE.to_owned(),
            });
            convert::add_related(&mut diagnostic, others, options);
            merged.push((uri.clone(), diagnostic));
        }
        merged
    }
}

pub fn check(session: &Session, snapshot: &Snapshot, job: &Job) -> anyhow::Result<Summary> {
    lock(&session.closed_files).running += 1;
    let result = check_folders(snapshot, job);
    let mut closed = lock(&session.closed_files);
    closed.running -= 1;
    let (walked, files) = result?;
    closed.files = files;
    session.refresh();
    Ok(summary(&walked, &closed, &snapshot.options))
}

fn summary(walked: &Walked, closed: &ClosedFiles, options: &Options) -> Summary {
    let (diagnostics, lang) = (closed.diagnostics(options, |_| true), options.lang);
    let faulty = diagnostics.iter().map(|(uri, _)| uri.path()).collect::<BTreeSet<_>>().len();
    let (checked, stock, findings) = (walked.files.len(), walked.stock, diagnostics.len());
    let mut message = match findings {
        0 => lang.pick(
            format!("trainlint found nothing in {}.", counted(checked, "file")),
            format!("trainlint 检查了 {checked} 个文件，没有发现问题。"),
        ),
        _ => lang.pick(
            format!(
                "trainlint has {} in {faulty} of {}.",
                counted(findings, "finding"),
                counted(checked, "file")
            ),
            format!("trainlint 检查了 {checked} 个文件，在其中 {faulty} 个里发现 {findings} 个问题。"),
        ),
    };
    if stock > 0 {
        message += &lang.pick(
            format!(
                " It left out {} of a framework; `include-stock = true` in trainlint.toml checks every file.",
                counted(stock, "stock file")
            ),
            format!("已跳过框架自带且未修改的 {stock} 个文件；在 trainlint.toml 中设置 `include-stock = true` 可一并检查。"),
        );
    }
    Summary { message, findings }
}

/// The files that `trainlint check` would check, and the results of those with findings.
fn check_folders(
    snapshot: &Snapshot,
    job: &Job,
) -> anyhow::Result<(Walked, BTreeMap<PathBuf, Arc<FileResult>>)> {
    let folders = &snapshot.documents.folders;
    ensure!(!folders.is_empty(), snapshot.options.lang.pick("no folder is open", "没有打开任何文件夹"));
    let workspace = snapshot.scratch_workspace();
    let mut walked = walk::python_files(&workspace, folders, &Overrides::default())?;
    let open: Vec<_> = snapshot.documents.all().map(|document| document.path.clone()).collect();
    walked.leave_out_stock(&workspace, &open);

    let results = each_file(&walked, job, |path, target| {
        let result = FileResult::of(snapshot, workspace.reader(), path, Some(target.clone()));
        if result.diagnostics.is_empty() { None } else { Some((path.to_owned(), result)) }
    })?;
    let unlisted = walked.unreadable.iter().map(|finding| {
        let result = FileResult::new(snapshot, std::slice::from_ref(finding), Inputs::default(), None);
        (finding.location.path().to_owned(), result)
    });
    let results = results.into_iter().flatten().chain(unlisted);
    let results = results.map(|(path, result)| (path, Arc::new(result))).collect();
    Ok((walked, results))
}

/// Visits the files in parallel, as a job that shows its progress and can be cancelled.
pub fn each_file<T: Send>(
    walked: &Walked,
    job: &Job,
    visit: impl Fn(&Path, &Target) -> T + Sync,
) -> anyhow::Result<Vec<T>> {
    job.total.store(walked.files.len(), Relaxed);
    let results = walked.files.par_iter().map(|(path, target)| {
        ensure!(!job.cancelled.load(Relaxed), "cancelled");
        let result = visit(path, target);
        job.done.fetch_add(1, Relaxed);
        Ok(result)
    });
    results.collect()
}

pub async fn recheck_closed_files(session: Arc<Session>) {
    let mut revisions = session.revisions(QUIET);
    while revisions.next().await.is_some() {
        let (changes, is_all_stale, files) = match &mut *lock(&session.closed_files) {
            closed if closed.running > 0 || (closed.unheard.is_empty() && !closed.is_all_stale) => continue,
            closed => (closed.unheard.take(), std::mem::take(&mut closed.is_all_stale), closed.files.clone()),
        };
        let shared = Arc::clone(&session);
        let recheck = move |snapshot: &Snapshot| {
            for (path, old) in
                files.iter().filter(|(_, result)| is_all_stale || result.inputs.affected_by(&changes))
            {
                let new = FileResult::of(snapshot, snapshot.workspace.reader(), path, old.target.clone());
                // A later check of the whole workspace may have replaced it meanwhile.
                let mut closed = lock(&shared.closed_files);
                if let Some(result) = closed.files.get_mut(path).filter(|result| Arc::ptr_eq(result, old)) {
                    *result = Arc::new(new);
                    shared.refresh();
                }
            }
        };
        if let Err(error) = session.analyse(recheck).await {
            tracing::error!("{}", error.message);
        }
    }
}

pub fn forget_folders(session: &Session, folders: &[PathBuf]) {
    lock(&session.closed_files)
        .files
        .retain(|path, _| !folders.iter().any(|folder| path.starts_with(folder)));
    session.refresh();
}

impl FileResult {
    fn of(snapshot: &Snapshot, reader: Reader, path: &Path, target: Option<Target>) -> Self {
        // A file that was deleted is not an unreadable one.
        let exists = reader.kind(path).is_some();
        let mut findings =
            if exists { snapshot::checked(&reader, path).findings.clone() } else { Vec::new() };
        if let Some(target) = &target {
            findings = target.relevant(&reader, findings);
        }
        Self::new(snapshot, &findings, reader.into_inputs(), target)
    }

    fn new(snapshot: &Snapshot, findings: &[Finding], inputs: Inputs, target: Option<Target>) -> Self {
        let keys = merge::keys(&snapshot.workspace.reader(), findings);
        let keyed =
            |(key, finding)| snapshot.diagnostic(finding).map(|(uri, diagnostic)| (key, uri, diagnostic));
        let diagnostics = keys.into_iter().zip(findings).filter_map(keyed).collect();
        Self { diagnostics, inputs, target }
    }
}
