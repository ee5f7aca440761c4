//! Complete workflows of contestants, setters and teachers, at realistic sizes.

use std::io::Write;

use crate::peers::format_task_maker_command;
use crate::workspace::{
    BenchWorkspace, COPY_SOURCE, SUM_SOURCE, add_setup, compare_timings, generate_numbers,
    generate_unique_number,
};

/// One source among 2,000 that a tester has stored tests for.
pub fn bench_repository(workspace: &BenchWorkspace) {
    let write_source = |directory: &str, number: usize| {
        workspace.write(&format!("{directory}/{number}.cpp"), SUM_SOURCE);
        workspace.write(
            &format!("{directory}/.cph/.{number}.cpp_0.prob"),
            r#"{"tests": [{"input": "1 2", "output": "3"}]}"#,
        );
    };
    for number in 0..2000 {
        write_source("repository", number);
    }
    write_source("single", 7);
    workspace.write("input.txt", "1 2");
    compare_timings(
        15,
        &[
            workspace.create_judge_candidate("run, alone in its directory", "run single/7.cpp", 0),
            workspace.create_judge_candidate("run, among 2,000", "run repository/7.cpp", 0),
            workspace.create_judge_candidate(
                "try, among 2,000",
                "try repository/7.cpp input.txt",
                0,
            ),
            workspace.create_judge_candidate("list, all 2,000", "list repository", 0),
        ],
    );
}

/// 32 tests that copy 10 MB each, which the judge finds in a zip of 300 MB.
pub fn bench_zip(workspace: &BenchWorkspace) {
    let mut zip =
        zip::ZipWriter::new(std::fs::File::create(workspace.get_path("large.zip")).unwrap());
    for (number, extension) in (0..32).flat_map(|number| [(number, "in"), (number, "out")]) {
        zip.start_file(
            format!("{number}.{extension}"),
            zip::write::SimpleFileOptions::default().compression_level(Some(2)),
        )
        .unwrap();
        zip.write_all(generate_numbers(10_000_000, number).as_bytes()).unwrap();
    }
    println!("  {:.0} MB", zip.finish().unwrap().metadata().unwrap().len() as f64 / 1e6);
    workspace.write("copy.cpp", COPY_SOURCE);
    let touch_archive = || {
        std::fs::File::open(workspace.get_path("large.zip"))
            .unwrap()
            .set_modified(std::time::SystemTime::now())
            .unwrap()
    };
    compare_timings(
        3,
        &[
            add_setup(
                touch_archive,
                workspace.create_judge_candidate("the first time", "run large.zip copy.cpp", 0),
            ),
            workspace.create_judge_candidate("the second time", "run large.zip copy.cpp", 0),
            workspace.create_shell_candidate(
                "unzip alone",
                "unzip -qo large.zip -d unzipped".to_owned(),
            ),
        ],
    );
}

/// 60 inputs of 1 MB from a C++ generator that is built already, with their answers.
pub fn bench_generation(workspace: &BenchWorkspace) {
    let generator = "#include <cstdio>\n#include <cstdlib>\nint main(int, char** v) { srand(atoi(v[1])); for (int i = 0; i < 100000; i++) printf(\"%d\\n\", rand()); }";
    for directory in ["cms", "cms-copy"] {
        workspace.write(
            &format!("{directory}/task.yaml"),
            "name: cms\ntitle: A\ntime_limit: 1\nmemory_limit: 256\ninfile: ''\noutfile: ''\n",
        );
        workspace.write(&format!("{directory}/gen/generator.cpp"), generator);
        workspace.write(&format!("{directory}/sol/solution.cpp"), SUM_SOURCE);
    }
    workspace.write("problems/made/gen.cpp", generator);
    workspace.write("solutions/made.cpp", SUM_SOURCE);
    let write_plan = || {
        let first = 100 * generate_unique_number();
        let plan: String = (first..first + 60).map(|seed| format!("{seed}\n")).collect();
        for directory in ["cms", "cms-copy"] {
            workspace.write(&format!("{directory}/gen/GEN"), &plan);
        }
        workspace.write(
            "problems/made/problem.toml",
            format!("[[group]]\nname = 'all'\ngenerate = ['gen {{{first}..{}}}']", first + 59),
        );
    };
    let mut candidates = vec![
        add_setup(
            write_plan,
            workspace.create_judge_candidate("judge verify, a CMS task", "verify cms", 0),
        ),
        add_setup(
            write_plan,
            workspace.create_judge_candidate("judge generate", "generate made", 0),
        ),
    ];
    if let Some(line) = format_task_maker_command(workspace, "cms-copy") {
        candidates
            .push(add_setup(write_plan, workspace.create_shell_candidate("task-maker", line)));
    }
    compare_timings(5, &candidates);
}

pub fn bench_communication(workspace: &BenchWorkspace) {
    let manager = "#include <cstdio>\nint main(int, char** v) { FILE *to = fopen(v[2], \"w\"), *from = fopen(v[1], \"r\"); int n, x; if (scanf(\"%d\", &n) != 1) return 1; \
        while (n--) { fprintf(to, \"%d\\n\", n); fflush(to); if (fscanf(from, \"%d\", &x) != 1 || x != n) return !puts(\"0\"); } puts(\"1\"); }";
    for (tests, messages) in [(500, 10), (2, 100_000)] {
        let id = format!("{tests}x{messages}-messages");
        workspace
            .write_problem(&id, COPY_SOURCE, tests, |_| (format!("{messages}\n"), String::new()));
        workspace.write(
            &format!("problems/{id}/problem.toml"),
            "task = 'communication-stdio'\ntime_limit = 10",
        );
        workspace.write(&format!("problems/{id}/manager.cpp"), manager);
        compare_timings(3, &[workspace.create_judge_candidate(&id, &format!("run {id}"), 0)]);
    }
}

/// 30 students submit C++ for a problem with 20 tests.
pub fn bench_grade(workspace: &BenchWorkspace) {
    workspace.write_sum_problem("graded", 20);
    let write_submissions = || {
        for student in 0..30 {
            workspace.write(
                &format!("class/{student}/graded.cpp"),
                format!("{SUM_SOURCE}int edit = {};\n", generate_unique_number()),
            );
        }
    };
    let shell_script = "for source in class/*/graded.cpp; do g++ -O2 $source -o a; for input in testdata/graded/*.in; do ./a < $input | cmp - ${input%in}out; done; done";
    compare_timings(
        1,
        &[
            add_setup(
                write_submissions,
                workspace.create_judge_candidate("judge", "grade class -p graded", 0),
            ),
            workspace.create_judge_candidate("judge, a second time", "grade class -p graded", 0),
            workspace.create_shell_candidate("by hand", shell_script.to_owned()),
        ],
    );
}
