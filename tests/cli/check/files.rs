//! Which files are checked, and what happens to those that cannot be.

use super::*;

#[test]
fn a_walk_skips_what_is_not_the_users_source() {
    let skipped = [
        "ignored/a.py",
        "work_dirs/a.py",
        "node_modules/a.py",
        "py311/a.py",
        "conda/a.py",
        "notes.txt",
        "build/lib/a.py",
        "vendor/build/lib.linux-x86_64-3.8/a.py",
    ];
    let project = Project::new(&[
        (".gitignore", "ignored/\n"),
        ("py311/pyvenv.cfg", ""),
        ("conda/conda-meta/history", ""),
    ]);
    for name in skipped.iter().chain(&["train.py", ".mim/a.py", "build/a.py", "lib/a.py", "我的 实验/a.py"])
    {
        project.write(name, MISTAKE);
    }
    assert_eq!(
        paths_found(&project, &[]),
        [".mim/a.py", "build/a.py", "lib/a.py", "train.py", "我的 实验/a.py"]
    );
    for name in skipped {
        assert_eq!(paths_found(&project, &[name]), [name]);
    }
    assert_eq!(paths_found(&project, &["work_dirs", "./work_dirs/a.py"]), ["work_dirs/a.py"]);
}

#[test]
fn a_file_a_folder_and_standard_input_agree() {
    let train = "from torch.utils.data import DataLoader\nfrom pkg.make import data\nDataLoader(data, num_workers=14)\n";
    let project = Project::new(&[
        ("trainlint.toml", "workers.warn-above = 12\n"),
        ("pkg/make.py", "data = []\n"),
        ("tools/train.py", train),
    ]);
    assert_eq!(found(&project, &[]), ["tools/train.py excessive-workers warning"]);
    let whole = json(&project, &["."]).json();
    assert_eq!(json(&project, &["tools/train.py"]).json(), whole);
    project.write("tools/train.py", "");
    let args = ["check", "-", "--stdin-filename", "tools/train.py", "--output-format", "json"];
    assert_eq!(project.run_with_input(&args, train).json(), whole);
}

#[test]
fn a_file_that_cannot_be_analysed_is_reported_and_the_run_goes_on() {
    let project = Project::new(&[("a.py", "\0\0\0"), ("b.ipynb", "{\"cells\": ["), ("d.py", MISTAKE)]);
    project.write("c.py", "# padding\n".repeat(300_000));
    let unreadable = ["a.py", "b.ipynb", "c.py"].map(|name| format!("{name} unreadable-file warning"));
    assert_eq!(
        found(&project, &[]),
        [&unreadable[..], &["d.py excessive-workers warning".to_owned()]].concat()
    );
}

#[test]
fn a_named_path_that_is_missing_is_a_wrong_call() {
    let run = Project::new(&[]).run(&["check", "trian.py"]);
    assert_eq!((run.code, run.stdout.as_str()), (2, ""));
    assert!(run.stderr.starts_with("error: cannot read trian.py"), "{run:?}");
}

#[cfg(unix)]
#[test]
fn fifos_and_symlink_loops_do_not_stop_the_run() {
    use std::os::unix::fs::symlink;

    let project = Project::new(&[("train.py", MISTAKE)]);
    assert!(std::process::Command::new("mkfifo").arg(project.path("fifo.py")).status().unwrap().success());
    symlink("loop.py", project.path("loop.py")).unwrap();
    symlink(".", project.path("again")).unwrap();
    assert_eq!(
        found(&project, &[]),
        [
            "fifo.py unreadable-file warning",
            "loop.py unreadable-file warning",
            "train.py excessive-workers warning"
        ]
    );
    assert_eq!(project.run(&["check", "fifo.py"]).code, 2);
}

#[test]
fn a_closed_output_pipe_is_quiet_and_keeps_the_exit_code() {
    let project = Project::new(&[("train.py", MISTAKE)]);
    for (args, code) in [
        (&["check"][..], 1),
        (&["check", "--output-format=sarif"], 1),
        (&["rule"], 0),
        (&["completions", "zsh"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project.command(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(code), &b""[..]), "{args:?}");
    }
}

#[test]
fn a_notebook_is_one_program() {
    let project = Project::new(&[("a.ipynb", &notebook(MISTAKE))]);
    let finding = &json(&project, &[]).json()[0];
    assert_eq!((&finding["cell"], &finding["start"]["line"]), (&3.into(), &2.into()));
    assert_eq!(finding["fix"]["edits"][0]["cell"], 3);
    for format in ["full", "concise", "github", "junit"] {
        assert!(
            project.run(&["check", "--output-format", format]).stdout.contains("a.ipynb:cell 3:2:"),
            "{format}"
        );
    }
    for format in ["sarif", "gitlab"] {
        assert!(
            project.run(&["check", "--output-format", format]).stdout.contains("Cell 3, line 2: "),
            "{format}"
        );
    }
}

#[test]
fn a_yaml_config_is_checked_when_named_and_otherwise_through_its_child() {
    let base = "default_scope: mmseg\ntrain_dataloader: {num_workers: 64}\n";
    let project = Project::new(&[("base.yaml", base), ("child.py", "_base_ = 'base.yaml'\n")]);
    assert_eq!(found(&project, &[]), ["child.py excessive-workers warning"]);
    assert_eq!(
        found(&project, &["base.yaml", "--fix", "--unsafe-fixes"]),
        ["base.yaml excessive-workers warning"]
    );
    assert_eq!(found(&project, &["base.yaml", "--add-ignore"]), ["base.yaml excessive-workers warning"]);
    assert_eq!(project.read("base.yaml"), base);
    project.write("broken.json", "{\"a\": [");
    assert_eq!(found(&project, &["broken.json"]), ["broken.json unreadable-file warning"]);
}

#[test]
fn a_missing_base_is_named_by_its_path_and_never_swapped_for_another_experiment() {
    let config = "root = '../vendor'\n_base_ = [f'{root}/runtime.py', 'schedule_200k.py']\n";
    let project = Project::new(&[("configs/a.py", config), ("configs/schedule_20k.py", "")]);
    std::fs::create_dir(project.path("vendor")).unwrap();
    let findings = json(&project, &[]).json();
    assert_eq!(
        [0, 1].map(|at| findings[at]["message"].as_str().unwrap()),
        [
            "The base `vendor/runtime.py` does not exist; `vendor` is empty, as a Git submodule is until it is fetched",
            "The base `configs/schedule_200k.py` does not exist",
        ]
    );
}
