//! How time and memory grow with the output and with the number of tests.

use std::fs::File;
use std::io::Write;

use crate::workspace::{
    BenchWorkspace, COPY_SOURCE, compare_timings, generate_numbers, run_command,
};

pub fn bench_output_size(workspace: &BenchWorkspace) {
    let text = generate_numbers(30_000_000, 1);
    let answers = [
        ("right", text.clone()),
        ("wrong-early", generate_numbers(30_000_000, 2)),
        ("wrong-late", format!("{text}1\n")),
    ];
    for (id, answer) in answers {
        workspace.write_problem(id, COPY_SOURCE, 1, |_| (text.clone(), answer.clone()));
    }
    let candidates = [
        workspace.create_judge_candidate("30 MB, accepted", "run right", 0),
        workspace.create_judge_candidate("30 MB, wrong from the start", "run wrong-early", 1),
        workspace.create_judge_candidate("30 MB, wrong at the end", "run wrong-late", 1),
    ];
    compare_timings(15, &candidates);

    workspace.write_problem("gigabyte", COPY_SOURCE, 1, |_| Default::default());
    workspace.write("problems/gigabyte/problem.toml", "output_limit = 2000\ntime_limit = 60");
    let mut input = File::create(workspace.get_path("testdata/gigabyte/0.in")).unwrap();
    for _ in 0..34 {
        input.write_all(text.as_bytes()).unwrap();
    }
    println!("  1 GB, wrong: {:.1} MiB", workspace.measure_peak_memory("run gigabyte"));
    std::fs::copy(
        workspace.get_path("testdata/gigabyte/0.in"),
        workspace.get_path("testdata/gigabyte/0.out"),
    )
    .unwrap();
    println!("  1 GB, right: {:.1} MiB", workspace.measure_peak_memory("run gigabyte"));
    std::fs::remove_dir_all(workspace.get_path("testdata/gigabyte")).unwrap();
}

pub fn bench_spacing(workspace: &BenchWorkspace) {
    let mut random = fastrand::Rng::with_seed(3);
    let short_tokens: String =
        (0..10_000_000).map(|_| format!("{} ", random.u32(..1000))).collect();
    for (id, answer) in
        [("nine-digits", generate_numbers(40_000_000, 3)), ("three-digits", short_tokens)]
    {
        let output = answer.replace(' ', " \n");
        workspace.write_problem(id, COPY_SOURCE, 1, |_| (output.clone(), answer.clone()));
        let seconds =
            compare_timings(7, &[workspace.create_judge_candidate(id, &format!("run {id}"), 0)])[0];
        println!(
            "  {:.0} MB of output a second, the whole run included",
            output.len() as f64 / 1e6 / seconds
        );
    }
}

pub fn bench_test_count(workspace: &BenchWorkspace) {
    for count in [1000, 10_000, 100_000] {
        let id = format!("{count}-tests");
        workspace.write_sum_problem(&id, count);
        // Flushes the new files, so that writeback is not timed.
        run_command(&mut workspace.create_command("sync"), 0);
        let seconds = compare_timings(
            if count > 10_000 { 1 } else { 3 },
            &[workspace.create_judge_candidate(&id, &format!("run {id}"), 0)],
        )[0];
        println!(
            "  {:.0} us a test, {:.1} MiB",
            seconds * 1e6 / count as f64,
            workspace.measure_peak_memory(&format!("run {id}"))
        );
    }
}
