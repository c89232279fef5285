//! The interpreter that the editor has selected, which stands for `--python`.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use trainlint_analysis::workspace::{Machine, normalize};
use trainlint_rules::wording::shortened;
use trainlint_rules::{Finding, Lang};

const MAX_QUOTED_CHARS: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Python {
    /// The environment is found as the command line finds it.
    #[default]
    Unselected,
    /// The same, but the editor is about to name one, so it is too early to say that something is missing.
    Awaited,
    /// An interpreter, or an environment's folder.
    Selected(PathBuf),
}

/// The parameters of `trainlint/didChangePython`.
#[derive(Deserialize)]
pub struct DidChange {
    pub python: Option<PathBuf>,
}

impl From<Option<PathBuf>> for Python {
    fn from(path: Option<PathBuf>) -> Self {
        match path {
            Some(path) if path.is_absolute() => Self::Selected(normalize(&path)),
            // With nothing selected, VS Code gives the bare name `python`.
            _ => Self::Unselected,
        }
    }
}

impl Python {
    pub fn machine(&self) -> Arc<Machine> {
        match self {
            Self::Selected(python) => Arc::new(Machine::of_process().with_python(python)),
            Self::Unselected | Self::Awaited => Machine::of_process(),
        }
    }

    /// What to tell the user if the finding is of a package that was not found. An info mark is easily missed,
    /// and the file would pass for clean.
    pub fn notice(&self, finding: &Finding, lang: Lang) -> Option<String> {
        if finding.rule.name != "missing-package" {
            return None;
        }
        let place = match self {
            Self::Awaited => return None,
            Self::Unselected => {
                lang.pick("the environments that it could find", "能找到的 Python 环境").to_owned()
            }
            Self::Selected(python) => python.display().to_string(),
        };
        let base = shortened(finding.location.text(), MAX_QUOTED_CHARS, "…");
        Some(lang.pick(
            format!(
                "trainlint did not find the package that {base} needs in {place}, so it cannot check what configs \
                 inherit from it. Select the interpreter that you train with, or set `package-paths` in trainlint.toml."
            ),
            format!(
                "trainlint 在 {place} 中没有找到 {base} 所需的包，因此无法检查从它继承的配置。\
                 请选择训练所用的 Python 解释器，或在 trainlint.toml 中设置 `package-paths`。"
            ),
        ))
    }
}
