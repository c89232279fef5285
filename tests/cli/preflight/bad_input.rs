//! Each of these costs a stage at most, and none is run or written.

use std::path::{Path, PathBuf};

use super::{TRAIN, column, preflight, project, report};
use crate::project::Project;

/// Follows the code, and requires that it raises no alarm and gives no all-clear.
#[track_caller]
fn assert_costs_a_stage(project: &Project, code: &str) {
    project.write("train.py", code);
    let report = report(project, "python train.py");
    assert_eq!(column(&report["findings"], "rule"), "partly-analysed", "{report:#}");
    assert!(column(&report["stages"], "status").contains("partly"), "{report:#}");
    assert!(!column(&report["stages"], "note").contains("bug"), "{report:#}");
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(name)).unwrap()
}

#[test]
fn an_endless_loop() {
    assert_costs_a_stage(&project(), "while True:\n    pass\n");
}

#[test]
fn a_huge_allocation() {
    for code in
        ["a = [0] * 10**12", "a = 'x' * 10**12", "a = 'x'\nfor _ in range(60):\n    a += a", "a = 9**9**9"]
    {
        let run = preflight(&Project::new(&[("train.py", code)]), "train.py");
        assert!(run.code == 0 && !run.stdout.contains("bug"), "{code}: {run:#?}");
    }
}

#[test]
fn a_yaml_alias_bomb() {
    let levels = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1));
    let yaml = format!("a0: &a0 [x]\n{}", String::from_iter(levels));
    let code = "import yaml\nsettings = yaml.safe_load(open('bomb.yaml'))\n";
    let run = preflight(&Project::new(&[("train.py", code), ("bomb.yaml", &yaml)]), "train.py");
    assert!(run.code == 0 && !run.stdout.contains("bug"), "{run:#?}");
}

#[test]
fn a_checkpoint_that_doubles_forty_times() {
    let project = project();
    project.write("last.pth", fixture("formats/files/doubling.pth"));
    assert_costs_a_stage(&project, "import torch\ntorch.load('last.pth')\n");
}

#[test]
fn a_damaged_checkpoint_is_named() {
    let project = Project::new(&[("train.py", "import torch\ntorch.load('last.pth')\n")]);
    project.write("last.pth", &fixture("formats/files/resume.pth")[..2000]);
    let finding = &report(&project, "train.py")["findings"][0];
    assert!(finding["severity"] == "error" && finding["paths"][0] == "last.pth", "{finding:#}");
}

#[cfg(unix)]
#[test]
fn a_fifo_is_never_opened() {
    let project = project();
    assert!(std::process::Command::new("mkfifo").arg(project.path("pipe.py")).status().unwrap().success());
    for code in [
        "open('pipe.py').read()",
        "import torch\ntorch.load('pipe.py')",
        "from PIL import Image\nImage.open('pipe.py')",
    ] {
        assert_costs_a_stage(&project, code);
    }
    for words in ["python pipe.py", "bash pipe.py"] {
        assert!(!preflight(&project, words).stdout.contains("no findings"), "{words}");
    }
}

#[test]
fn nothing_is_run_or_written() {
    let changes = "import os, shutil, subprocess\nos.makedirs('a/b')\nopen('a/log', 'w').write('x')\n\
                   os.system('touch by-system')\nsubprocess.run(['touch', 'by-run'])\nshutil.rmtree('kept')\n";
    let script = "mkdir c\necho $(touch by-shell) > d\npython train.py\nrm -r kept\n";
    let project =
        Project::new(&[("train.py", &format!("{TRAIN}{changes}")), ("run.sh", script), ("kept/a", "")]);
    let entries = || {
        let walk = ignore::WalkBuilder::new(project.root())
            .standard_filters(false)
            .sort_by_file_path(Ord::cmp)
            .build();
        walk.map(|entry| entry.unwrap().into_path()).collect::<Vec<PathBuf>>()
    };
    let before = entries();
    assert_eq!(preflight(&project, "bash run.sh").code, 0);
    assert_eq!(entries(), before);
}
