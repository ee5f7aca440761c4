//! Workloads that are measured against a baseline or a peer.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::peers;
use crate::workspace::{
    BenchWorkspace, COPY_SOURCE, Candidate, SUM_SOURCE, WORKER_COUNT, compare_timings,
    create_baseline, generate_numbers, generate_unique_number, run_command, run_in_parallel,
    start_and_drain,
};

fn compare_with_peers(workspace: &BenchWorkspace, id: &str, inputs: &[PathBuf]) {
    let mut candidates = vec![
        create_baseline(workspace.compile_source(&format!("solutions/{id}.cpp")), inputs),
        workspace.create_judge_candidate("judge", &format!("run {id}"), 0),
    ];
    candidates.extend(workspace.create_previous_candidate(id, || ()));
    candidates.extend(peers::create_candidates(workspace, id, inputs, None));
    compare_timings(15, &candidates);
}

pub fn bench_typical_problem(workspace: &BenchWorkspace) {
    compare_with_peers(workspace, "usual", &workspace.write_sum_problem("usual", 20));
}

pub fn bench_many_tests(workspace: &BenchWorkspace) {
    compare_with_peers(workspace, "many", &workspace.write_sum_problem("many", 1000));
}

pub fn bench_large_tests(workspace: &BenchWorkspace) {
    compare_with_peers(
        workspace,
        "big",
        &workspace.write_problem("big", COPY_SOURCE, 4, |seed| {
            (generate_numbers(20_000_000, seed), generate_numbers(20_000_000, seed))
        }),
    );
}

pub fn bench_edit(workspace: &BenchWorkspace) {
    let inputs = workspace.write_sum_problem("edit", 20);
    let edit_source = |source: &str| {
        workspace.write(source, format!("{SUM_SOURCE}int edit = {};\n", generate_unique_number()));
    };
    let run_baseline = || {
        edit_source("plain.cpp");
        create_baseline(workspace.compile_source("plain.cpp"), &inputs).1();
    };
    let run_judge = || {
        edit_source("solutions/edit.cpp");
        run_command(&mut workspace.create_judge_command("run edit"), 0);
    };
    let mut candidates: Vec<Candidate> =
        vec![("floor", Box::new(run_baseline)), ("judge", Box::new(run_judge))];
    candidates
        .extend(workspace.create_previous_candidate("edit", || edit_source("solutions/edit.cpp")));
    candidates.extend(peers::create_candidates(workspace, "edit", &inputs, Some(&edit_source)));
    compare_timings(7, &candidates);
}

pub fn bench_builtin(workspace: &BenchWorkspace) {
    let files = walkdir::WalkDir::new(workspace.get_path("testdata/p44731"))
        .into_iter()
        .map(|file| file.unwrap().into_path());
    let inputs: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|extension| extension == "in")).collect();
    compare_timings(
        31,
        &[
            create_baseline(workspace.compile_source("solutions/p44731.rs"), &inputs),
            workspace.create_judge_candidate("judge run p44731", "run p44731", 0),
        ],
    );
}

pub fn bench_stress(workspace: &BenchWorkspace) {
    const CASE_COUNT: usize = 1000;
    let sources = [
        "problems/maratonime/generator.rs",
        "problems/maratonime/brute.rs",
        "solutions/maratonime.rs",
    ];
    let [generator, brute, solution] = sources.map(|source| workspace.compile_source(source));
    let input = workspace.get_path("testdata/maratonime/sample/1.in");
    let start_all = |case: usize| {
        start_and_drain(
            Command::new(&generator).args([case, 1 + case % 100].map(|number| number.to_string())),
            &input,
        );
        for program in [&brute, &solution] {
            start_and_drain(&mut Command::new(program), &input);
        }
    };
    let judge = workspace.create_judge_candidate(
        "judge stress, 1,000 cases",
        &format!("stress maratonime --seed 0 --count {CASE_COUNT}"),
        0,
    );
    compare_timings(5, &[("floor", Box::new(|| run_in_parallel(CASE_COUNT, start_all))), judge]);
}

pub fn bench_solution(workspace: &BenchWorkspace) {
    const BOARD_COUNT: usize = 500_000;
    let mut random = fastrand::Rng::with_seed(1);
    let mut squares: Vec<_> =
        ('a'..='h').flat_map(|column| (1..=8).map(move |row| format!("{column}{row}"))).collect();
    let mut text = format!("{BOARD_COUNT}\n");
    for _ in 0..BOARD_COUNT {
        random.shuffle(&mut squares);
        let max_count = random.choice([6, 12, 60, 63]).unwrap();
        let count = random.usize(..=max_count);
        text += &format!("{} {count}", squares[63]);
        text.extend(
            squares[..count]
                .iter()
                .map(|square| format!(" {}{square}", ['R', 'B', 'Q'][random.usize(..3)])),
        );
        text.push('\n');
    }
    println!("  {:.1} MB", text.len() as f64 / 1e6);
    let (input, program, wc) = (
        workspace.write("boards.txt", text),
        workspace.compile_source("solutions/p44731.rs"),
        which::which("wc").unwrap(),
    );
    let count_words = || start_and_drain(Command::new(&wc).arg("-w"), &input);
    compare_timings(
        9,
        &[
            ("wc -w", Box::new(count_words)),
            (
                "solutions/p44731.rs",
                Box::new(|| start_and_drain(&mut Command::new(&program), &input)),
            ),
        ],
    );
}

/// Real packages cannot be redistributed, so `PACKAGES` lists their directories in `PATH` syntax.
pub fn bench_verify(workspace: &BenchWorkspace) {
    let Some(packages) =
        std::env::var_os("PACKAGES").filter(|_| which::which("verifyproblem").is_ok())
    else {
        return println!(
            "  skipped: it needs verifyproblem on PATH, and PACKAGES=DIRECTORY:DIRECTORY"
        );
    };
    for package in std::env::split_paths(&packages) {
        println!("  {}", package.file_name().unwrap().display());

        // A copy at a new path has none of its builds in the cache.
        let verify_copy = |has_header: bool| {
            let copy = format!(
                "copy-{}-{}",
                package.file_name().unwrap().display(),
                generate_unique_number()
            );
            run_command(workspace.create_command("cp -al").arg(&package).arg(&copy), 0);
            let cache = workspace.get_path(&if has_header {
                "cache".to_owned()
            } else {
                format!("{copy}-cache")
            });
            workspace
                .create_judge_command(&format!("verify {copy}"))
                .env("XDG_CACHE_HOME", cache)
                .output()
                .unwrap();
        };
        let run_peer = || {
            workspace
                .create_command(&format!("verifyproblem -j {WORKER_COUNT}"))
                .arg(&package)
                .args(["-p", "submissions"])
                .output()
                .unwrap();
        };
        compare_timings(
            1,
            &[
                ("judge verify, header precompiled", Box::new(|| verify_copy(true))),
                ("verifyproblem", Box::new(run_peer)),
            ],
        );
        let started = Instant::now();
        verify_copy(false);
        println!("  judge verify, empty cache: {:.1} ms", started.elapsed().as_secs_f64() * 1000.0);
        // Waits for background precompilation to finish.
        std::thread::sleep(Duration::from_secs(8));
    }
}
