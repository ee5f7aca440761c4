//! `judge init` and `judge new`.

use crate::support::TestWorkspace;

#[test]
fn init_and_new_overwrite_nothing() {
    let workspace = TestWorkspace::new();
    workspace.write("solutions/p44731.rs", "mine").run_judge("init").assert_exit_code(0);
    workspace
        .write("problems/maratonime/problem.toml", "edited")
        .run_judge("init")
        .assert_exit_code(0);
    assert_eq!(
        [workspace.read("solutions/p44731.rs"), workspace.read("problems/maratonime/problem.toml")],
        ["mine", "edited"]
    );
    workspace.run_judge("new two-sum --lang cpp --site codeforces").assert_exit_code(0);
    assert!(
        workspace.read("solutions/two-sum.cpp").contains("int main")
            && workspace.read("problems/two-sum/problem.toml").contains("codeforces")
    );
    workspace
        .write("solutions/two-sum.cpp", "mine")
        .run_judge("new Two-Sum")
        .assert_error("exists already");
    assert_eq!(workspace.read("solutions/two-sum.cpp"), "mine");
    workspace.run_judge("list two-sum").assert_exit_code(0);
}

#[test]
fn new_uses_user_template_and_rejects_bad_names() {
    let workspace = TestWorkspace::new();
    workspace
        .write("../config/judge/template.py", "general")
        .run_judge("new a --lang python")
        .assert_exit_code(0);
    workspace.write("template.py", "local").run_judge("new b --lang py").assert_exit_code(0);
    assert_eq!(
        [workspace.read("solutions/a.py"), workspace.read("solutions/b.py")],
        ["general", "local"]
    );
    workspace.run_judge("new ../c").assert_error("cannot be used as a name");
    workspace.run_judge("new c --lang rsut").assert_error("did you mean `rust`?");
    workspace.run_judge("new c --site katis").assert_error("did you mean `kattis`?");
}

#[test]
fn new_copies_a_built_in_problem_and_adds_a_language_on_request() {
    let workspace = TestWorkspace::new();
    workspace
        .run_judge("new p44731")
        .assert_exit_code(0)
        .assert_stdout_contains("copied the built-in problem");
    workspace.run_json("p44731").assert_result("WA 0/100");
    workspace
        .run_judge("new p44731 --lang cpp")
        .assert_exit_code(0)
        .assert_stdout_contains("solutions/p44731.cpp");
    workspace
        .run_json("p44731 --lang rust")
        .assert_stdout_contains("p44731.rs")
        .assert_result("WA 0/100");
}
