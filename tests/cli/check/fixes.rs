//! `--fix`, `--diff` and `--add-ignore`.

use std::fs;

use super::*;

const FIX_ALL: [&str; 3] = ["check", "--fix", "--unsafe-fixes"];

#[test]
fn unsafe_fixes_wait_for_their_flag() {
    let with_reason = "x = 1  # trainlint: ignore[numpy-in-loss] see the paper\n";
    let project = Project::new(&[("a.py", NOTE), ("b.py", with_reason)]);
    let run = project.run(&["check", "--fix"]);
    assert_eq!([project.read("a.py"), project.read("b.py")], ["x = 1\n", with_reason]);
    assert!(
        run.stdout.contains("Fixed 1 finding in 1 file.") && run.stdout.contains("--unsafe-fixes"),
        "{run:?}"
    );
    project.run(&FIX_ALL);
    assert_eq!(project.read("b.py"), "x = 1\n");
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let gbk = |code: &str| [b"# \xd1\xb5\xc1\xb7\r\n", code.replace('\n', "\r\n").as_bytes()].concat();
    let project = Project::new(&[]);
    project.write("train.py", gbk(MISTAKE));
    assert_eq!(project.run(&FIX_ALL).code, 0);
    assert_eq!(fs::read(project.path("train.py")).unwrap(), gbk(CORRECTED));
}

#[test]
fn a_notebook_changes_only_in_its_cell() {
    let project = Project::new(&[("a.ipynb", &notebook(MISTAKE))]);
    assert!(project.run(&["check", "--diff", "--unsafe-fixes"]).stdout.starts_with("--- a.ipynb:cell 3\n"));
    project.run(&FIX_ALL);
    assert_eq!(project.read("a.ipynb"), notebook(CORRECTED));
}

#[test]
fn a_diff_writes_nothing() {
    let project = Project::new(&[("a.py", NOTE)]);
    let run = project.run(&["check", "--diff"]);
    assert_eq!((run.code, run.stdout), (1, format!("--- a.py\n+++ a.py\n@@ -1 +1 @@\n-{NOTE}+x = 1\n")));
    assert_eq!(project.read("a.py"), NOTE);
}

#[test]
fn standard_input_comes_back_fixed_or_unchanged() {
    let project = Project::new(&[("train.py", "on_disk = 1\n")]);
    let args = [&FIX_ALL[..], &["--stdin-filename", "train.py"]].concat();
    assert_eq!(project.run_with_input(&args, MISTAKE).stdout, CORRECTED);
    assert_eq!(project.run_with_input(&args, CORRECTED).stdout, CORRECTED);
    assert_eq!(project.read("train.py"), "on_disk = 1\n");
}

#[test]
fn ignore_comments_go_where_a_comment_may_stand() {
    let code = |comment: &str, more: &str| {
        format!(
            "from torch.utils.data import DataLoader\r\n\
             a = DataLoader(x, num_workers=32), DataLoader(y, num_workers=64)  # two{comment}\r\n\
             b = DataLoader(x, num_workers=32) \\\r\n    or None{comment}\r\n\
             c = DataLoader(x, num_workers=32), '''\r\n'''{comment}\r\n\
             d = DataLoader(x, num_workers=32)  # trainlint: ignore[unused-ignore{more}] why\r\n"
        )
    };
    let project = Project::new(&[("train.py", &code("", ""))]);
    assert_eq!(project.run(&["check", "--add-ignore"]).code, 0);
    assert_eq!(
        project.read("train.py"),
        code("  # trainlint: ignore[excessive-workers]", ", excessive-workers")
    );
    assert_eq!(found(&project, &[]), [""; 0]);
}

#[test]
fn a_fix_can_be_made_to_fail_the_run() {
    let project = Project::new(&[("a.py", NOTE)]);
    let code = || project.run(&["check", "--fix", "--exit-non-zero-on-fix"]).code;
    assert_eq!([code(), code()], [1, 0]);
}

#[test]
fn a_fix_that_could_break_the_program_is_not_applied_unasked() {
    let imports = "import torch\nimport torch.nn.functional as F\n";
    for (rule, code) in [
        (
            "loss-accumulates-graph",
            "total = 0\nfor x in xs:\n    aux_loss = model(x).mean() if x.any() else 0\n    (model(x).mean() + aux_loss).backward()\n    total += aux_loss\n",
        ),
        (
            "bce-under-autocast",
            "with torch.autocast('cuda'):\n    F.binary_cross_entropy(torch.cat([a.sigmoid(), b.sigmoid()]), y)\n",
        ),
        (
            "bce-without-sigmoid",
            "def f(p):\n    return F.binary_cross_entropy(p, y)\nhead = torch.nn.Linear(2, 1)\nf(head(x)), f(head(x).sigmoid())\n",
        ),
        (
            "interpolated-mask",
            "def fit(x):\n    return F.interpolate(x, 8, mode='bilinear')\nimage = fit(image)\nlabel = fit(label).long()\n",
        ),
        (
            "masked-loss-empty",
            "def depth_loss(pred, gt):\n    mask = gt.numpy() > 0\n    return torch.abs(pred - gt).sum() / mask.sum()\n",
        ),
        (
            "missing-ignore-index",
            "def f(a, b, y, void=None):\n    main = F.cross_entropy(a, y, ignore_index=void) if void else 0\n    return main + F.cross_entropy(b, y)\n",
        ),
    ] {
        let project = Project::new(&[("a.py", &format!("{imports}{code}"))]);
        assert_eq!(found(&project, &["--fix"]), [format!("a.py {rule} warning")]);
        assert_eq!(project.read("a.py"), format!("{imports}{code}"));
    }
}
