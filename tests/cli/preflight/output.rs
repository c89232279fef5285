use std::fs;
use std::path::Path;

use serde_json::json;

use super::{TRAIN, column, preflight, project, report};
use crate::project::Project;

#[test]
fn a_sound_run_has_a_tick_for_each_stage() {
    let run = preflight(&project(), "python train.py");
    assert_eq!(run.code, 0);
    insta::assert_snapshot!(run.stdout, @r"
    Followed the run to its end: no findings.
    ✓ command     train.py
    ✓ data        6 training and 4 validation samples; labels 0 to 2
    ✓ model       Sequential, 27 parameters: (2, 8) → (2, 3)
    ✓ training    3 epochs of 3 steps; learning rate 1e-1 ████▅▅▅▃ 2.5e-2
    ✓ validation  2 batches
    ✓ saving      last.pth
    ");
}

#[test]
fn a_crash_says_when_it_strikes_and_which_flag_leads_to_it() {
    let run = preflight(&project(), "--output-format concise python train.py --width 9");
    assert_eq!(run.code, 1);
    insta::assert_snapshot!(run.stdout, @r"
    train.py:26:22: error[shape-mismatch] Validation fails at the end of epoch 1: RuntimeError: mat1 and mat2 shapes cannot be multiplied (2x9 and 8x3) (the command has `--width 9`)
    The run would crash: 1 error.
    ✓ command     train.py
    ✓ data        6 training and 4 validation samples; labels 0 to 2
    ✓ model       Sequential, 27 parameters: (2, 8) → (2, 3)
    ✓ training    3 steps an epoch; learning rate 1e-1
    ✗ validation  fails at the end of epoch 1
    - saving      not reached
    ");
}

#[test]
fn json_has_findings_stages_and_models() {
    let report = report(&project(), "-- python train.py --width 9");
    assert_eq!(column(&report["findings"], "rule"), "shape-mismatch");
    assert_eq!(
        (&report["findings"][0]["stage"], &report["findings"][0]["paths"]),
        (&json!("validation"), &json!([]))
    );
    assert_eq!(column(&report["stages"], "name"), "command data model training validation saving");
    assert_eq!(column(&report["stages"], "status"), "checked checked checked checked failed skipped");
    assert_eq!(
        report["models"],
        json!([{"class": "Sequential", "parameters": 27, "input": [2, 8], "output": [2, 3]}])
    );
}

#[test]
fn the_formats_of_check_work_and_put_the_stages_on_standard_error() {
    for format in ["github", "gitlab", "sarif", "junit"] {
        let run = preflight(&project(), &format!("--output-format {format} train.py --width 9"));
        assert!(run.code == 1 && run.stdout.contains("shape-mismatch"), "{run:#?}");
        assert!(run.stderr.contains("✗ validation"), "{run:#?}");
    }
}

#[test]
fn a_crash_that_is_ignored_still_fails_its_stage() {
    let silenced = TRAIN
        .replace("scores = model(features)", "scores = model(features)  # trainlint: ignore[shape-mismatch]");
    for (project, flags) in [
        (project(), "--ignore shape-mismatch"),
        (project(), "--select missing-file"),
        (Project::new(&[("train.py", TRAIN), ("trainlint.toml", "ignore = ['shape-mismatch']")]), ""),
        (Project::new(&[("train.py", &silenced)]), ""),
    ] {
        let run = preflight(&project, &format!("{flags} python train.py --width 9"));
        assert!(
            run.code == 0 && run.stdout.contains("✗ validation") && !run.stdout.contains("error["),
            "{run:#?}"
        );
    }
    assert_eq!(preflight(&project(), "--exit-zero python train.py --width 9").code, 0);
    assert_eq!(project().run(&["check", "--select", "shape-mismatch"]).code, 2);
}

#[test]
fn findings_of_check_count_only_in_code_that_runs() {
    let loader = "def loader():\n    return DataLoader([1], num_workers=64)\n";
    let rules = |end: &str| {
        let other = "from torch.utils.data import DataLoader\nDataLoader([1], num_workers=64)\n";
        let project = Project::new(&[("train.py", &format!("{TRAIN}{loader}{end}")), ("other.py", other)]);
        column(&report(&project, "train.py")["findings"], "rule")
    };
    assert_eq!(rules(""), "");
    assert_eq!(rules("loader()\n"), "excessive-workers");
}

#[test]
fn without_data_the_run_is_followed_and_the_data_has_no_tick() {
    let project =
        Project::new(&[("train.py", &TRAIN.replace("torch.rand(6, 8)", "torch.load('features.pt')"))]);
    assert_eq!(column(&report(&project, "train.py")["findings"], "rule"), "missing-file");
    let run = preflight(&project, "--no-data train.py");
    assert!(run.code == 0 && run.stdout.contains("✓ saving") && !run.stdout.contains("✓ data"), "{run:#?}");
}

#[test]
fn the_readmes_show_what_the_example_gives() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let words = "preflight python train.py --cfg unet.yaml";
    let mut command = Project::new(&[]).command(&Vec::from_iter(words.split(' ')));
    let output =
        String::from_utf8(command.current_dir(root.join("examples/roofs")).output().unwrap().stdout).unwrap();
    for name in ["README.md", "README.zh-CN.md"] {
        let readme = fs::read_to_string(root.join(name)).unwrap();
        assert!(
            readme.contains(&format!("$ trainlint {words}\n{output}```")),
            "{name} should show\n{output}"
        );
    }
}
