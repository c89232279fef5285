//! What `--fix` and `--output-file` may do to the user's files.

use std::fs;

use super::*;

const FIX_ALL: [&str; 3] = ["check", "--fix", "--unsafe-fixes"];

/// The names in the project's folder, but for `.git`.
fn names(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(project.root()).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| name != ".git");
    names.sort();
    names
}

#[test]
fn a_source_a_setting_or_an_input_is_refused_as_the_output_file() {
    let files = [
        ("train.py", "kept = 1\n"),
        ("Old.IPYNB", "{}"),
        ("trainlint.toml", "# kept\n"),
        ("pyproject.toml", "# kept\n"),
        ("lint.conf", "# kept\n"),
        ("unet.yaml", "lr: 1\n"),
        ("train.sh", "python train.py\n"),
        ("base.json", "{\"lr\": 1}"),
        ("child.py", "_base_ = 'base.json'\n"),
        ("script", "kept = 1\n"),
        ("model.py", MISTAKE),
    ];
    let project = Project::new(&files);
    let before = names(&project);
    for output in files.map(|(name, _)| name).into_iter().chain(["new.py", "./nowhere/../base.json"]) {
        let args = ["-o", output, "--config", "lint.conf", "model.py", "child.py", "script"];
        let run = project.run(&[&FIX_ALL[..], &args].concat());
        assert!(run.code == 2 && run.stderr.contains(&format!("findings to {output}, which is")), "{run:?}");
    }
    assert_eq!(files.map(|(name, _)| project.read(name)), files.map(|(_, text)| text));
    assert_eq!(names(&project), before);
}

#[test]
fn an_earlier_report_is_replaced() {
    let project = Project::new(&[("model.py", MISTAKE), ("report.json", &"old ".repeat(1000))]);
    for _ in 0..2 {
        assert_eq!(json(&project, &["-o", "report.json"]).code, 1);
        assert_eq!(project.read("report.json"), json(&project, &[]).stdout);
    }
}

#[test]
fn a_hard_link_stays_one_file() {
    let project = Project::new(&[("a.py", MISTAKE), ("report.txt", "")]);
    fs::hard_link(project.path("a.py"), project.path("b.py")).unwrap();
    fs::hard_link(project.path("a.py"), project.path("alias.txt")).unwrap();
    assert_eq!(project.run(&["check", "-o", "alias.txt"]).code, 2);

    assert_eq!(project.run(&FIX_ALL).code, 0);
    assert_eq!(project.read("alias.txt"), CORRECTED);
    project.write("a.py", "one = 1\n");
    assert_eq!(project.read("b.py"), "one = 1\n");
    assert_eq!(names(&project), ["a.py", "alias.txt", "b.py", "report.txt"]);
}

#[test]
fn a_read_only_file_is_named_and_the_others_are_fixed() {
    let project = Project::new(&[("a.py", MISTAKE), ("b.py", MISTAKE), ("report.txt", "kept")]);
    for name in ["a.py", "report.txt"] {
        let mut permissions = fs::metadata(project.path(name)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(project.path(name), permissions).unwrap();
    }
    let run = project.run(&FIX_ALL);
    assert!(run.code == 2 && run.stderr.contains("cannot write a.py: it is read-only"), "{run:?}");
    assert_eq!([project.read("a.py"), project.read("b.py")], [MISTAKE, CORRECTED]);

    let run = project.run(&["check", "-o", "report.txt"]);
    assert!(run.code == 2 && run.stderr.contains("report.txt: it is read-only"), "{run:?}");
    assert_eq!(project.read("report.txt"), "kept");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Command, Stdio};

    use super::*;

    fn set_mode(project: &Project, name: &str, mode: u32) {
        fs::set_permissions(project.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    fn owner_and_mode(project: &Project, name: &str) -> (u32, u32, u32) {
        let metadata = fs::metadata(project.path(name)).unwrap();
        (metadata.uid(), metadata.gid(), metadata.mode() & 0o7777)
    }

    #[test]
    fn links_and_permissions_survive() {
        let project = Project::new(&[("real.py", MISTAKE)]);
        set_mode(&project, "real.py", 0o750);
        symlink("real.py", project.path("link.py")).unwrap();
        let before = owner_and_mode(&project, "real.py");
        assert_eq!(project.run(&FIX_ALL).code, 0);
        assert_eq!(project.read("real.py"), CORRECTED);
        assert!(project.path("link.py").is_symlink());
        assert_eq!(owner_and_mode(&project, "real.py"), before);
        assert_eq!(names(&project), ["link.py", "real.py"]);
    }

    #[test]
    fn a_report_goes_through_a_link_unless_it_leads_to_a_source() {
        let project = Project::new(&[("a.py", MISTAKE), ("b.py", "kept = 1\n")]);
        symlink("b.py", project.path("trap.txt")).unwrap();
        assert_eq!(project.run(&["check", "a.py", "-o", "trap.txt"]).code, 2);
        assert_eq!(project.read("b.py"), "kept = 1\n");

        symlink("reports/today.txt", project.path("latest.txt")).unwrap();
        assert_eq!(project.run(&["check", "-o", "latest.txt"]).code, 1);
        assert!(project.path("latest.txt").is_symlink());
        assert!(project.read("reports/today.txt").contains("excessive-workers"));
    }

    #[test]
    fn another_users_file_is_never_taken_over() {
        const OWNER: u32 = 54321;
        const VISITOR: u32 = 54322;
        let project =
            Project::new(&[("by_root.py", MISTAKE), ("private.py", MISTAKE), ("shared.py", MISTAKE)]);
        // Only root can set the scene.
        if owner_and_mode(&project, "").0 != 0 {
            return;
        }
        for (name, mode) in [("", 0o777), ("by_root.py", 0o640), ("private.py", 0o644), ("shared.py", 0o666)]
        {
            chown(project.path(name), Some(OWNER), Some(OWNER)).unwrap();
            set_mode(&project, name, mode);
        }
        assert_eq!(project.run(&[&FIX_ALL[..], &["by_root.py"]].concat()).code, 0);
        assert_eq!(owner_and_mode(&project, "by_root.py"), (OWNER, OWNER, 0o640));

        // The build folder may be closed to other users. A copy made by this process could be open in a child.
        let binary = project.path("trainlint");
        assert!(
            Command::new("cp").arg(env!("CARGO_BIN_EXE_trainlint")).arg(&binary).status().unwrap().success()
        );
        set_mode(&project, "trainlint", 0o755);
        let mut command = Command::new(binary);
        command.args(FIX_ALL).args(["private.py", "shared.py"]).current_dir(project.root());
        let run = command.uid(VISITOR).gid(VISITOR).output().unwrap();
        let errors = String::from_utf8(run.stderr).unwrap();
        assert!(errors.contains("cannot write private.py: Permission denied"), "{errors}");
        assert_eq!([project.read("private.py"), project.read("shared.py")], [MISTAKE, CORRECTED]);
        assert_eq!(owner_and_mode(&project, "private.py"), (OWNER, OWNER, 0o644));
        assert_eq!(owner_and_mode(&project, "shared.py"), (OWNER, OWNER, 0o666));
    }

    #[test]
    fn a_write_that_fails_halfway_leaves_the_old_contents() {
        let long = format!("{MISTAKE}{}", "# padding\n".repeat(500));
        let project = Project::new(&[("alone.py", &long), ("linked.py", &long)]);
        fs::hard_link(project.path("linked.py"), project.path("other")).unwrap();
        let mut command = Command::new("sh");
        command
            .args(["-c", "ulimit -f 1 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_trainlint")])
            .args(FIX_ALL);
        let run = command.current_dir(project.root()).output().unwrap();
        assert_eq!(run.status.code(), Some(2), "{run:?}");
        assert!(project.read("alone.py") == long && project.read("linked.py") == long);
        assert_eq!(names(&project), ["alone.py", "linked.py", "other"]);
    }

    #[test]
    fn ctrl_c_leaves_whole_files_and_no_others() {
        let project = Project::new(&[]);
        let files: Vec<_> = (100..400).map(|number| format!("{number}.py")).collect();
        for signal in ["INT", "TERM", "HUP"] {
            files.iter().for_each(|name| project.write(name, MISTAKE));
            let mut child = project.command(&FIX_ALL).stdout(Stdio::null()).spawn().unwrap();
            while project.read(&files[0]) == MISTAKE && child.try_wait().unwrap().is_none() {
                std::thread::yield_now();
            }
            // If it has ended meanwhile, there is nothing to interrupt, and the rest must hold all the same.
            if child.try_wait().unwrap().is_none() {
                Command::new("sh")
                    .args(["-c", &format!("kill -s {signal} {}", child.id())])
                    .status()
                    .unwrap();
            }
            let status = child.wait().unwrap();
            assert!(status.success() || status.signal().is_some(), "{status}");
            assert_eq!(names(&project), files);
            assert!(files.iter().all(|name| [MISTAKE, CORRECTED].contains(&project.read(name).as_str())));
        }
    }
}
