//! A temporary workspace, and interleaved timing.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

pub const WORKER_COUNT: usize = 2;
pub const SUM_SOURCE: &str = "#include <bits/stdc++.h>\nint main() { long a, b; std::cin >> a >> b; std::cout << a + b << '\\n'; }\n";
pub const COPY_SOURCE: &str = "#include <unistd.h>\nchar b[1 << 16];\nint main() { for (long n; (n = read(0, b, sizeof b)) > 0;) if (write(1, b, n) != n) return 1; }\n";

pub struct BenchWorkspace(tempfile::TempDir);

/// A label, and a closure that performs one timed run.
pub type Candidate<'a> = (&'a str, Box<dyn Fn() + 'a>);

impl BenchWorkspace {
    pub fn new() -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        run_command(&mut workspace.create_judge_command("init"), 0);
        // The judge precompiles the header once for each set of flags, in the background; no
        // timing may overlap that.
        workspace.write_sum_problem("warm-up", 1);
        for settings in ["", "site = 'kattis'", "site = 'cms'"] {
            workspace.write("problems/warm-up/problem.toml", settings);
            workspace.precompile_header("run warm-up");
        }
        workspace
    }

    /// Runs the judge on a C++ source with a new preamble, and waits until that is precompiled.
    pub fn precompile_header(&self, arguments: &str) {
        let list_entries =
            || walkdir::WalkDir::new(self.get_path("cache/judge/entries")).into_iter().flatten();
        let count_headers =
            || list_entries().filter(|file| file.path().ends_with("opening_lines.h.gch")).count();
        let (before, start_time) = (count_headers(), Instant::now());
        run_command(&mut self.create_judge_command(arguments), 0);
        while count_headers() == before && start_time.elapsed() < Duration::from_secs(30) {
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// A Bash script that does the same work without a judge. It must exit with 0.
    pub fn create_shell_candidate<'a>(&'a self, name: &'a str, script: String) -> Candidate<'a> {
        (name, Box::new(move || run_command(self.create_command("bash -ec").arg(&script), 0)))
    }

    pub fn get_path(&self, relative_path: &str) -> PathBuf {
        self.0.path().join(relative_path)
    }

    pub fn write(&self, relative_path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.get_path(relative_path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Returns the input paths.
    pub fn write_problem(
        &self,
        id: &str,
        source: &str,
        count: usize,
        test: impl Fn(usize) -> (String, String),
    ) -> Vec<PathBuf> {
        self.write(&format!("solutions/{id}.cpp"), source);
        let write_test = |number| {
            let (input, answer) = test(number);
            self.write(&format!("testdata/{id}/{number}.out"), answer);
            self.write(&format!("testdata/{id}/{number}.in"), input)
        };
        (0..count).map(write_test).collect()
    }

    pub fn write_sum_problem(&self, id: &str, count: usize) -> Vec<PathBuf> {
        self.write_problem(id, SUM_SOURCE, count, |number| {
            (format!("{number} 7\n"), format!("{}\n", number + 7))
        })
    }

    pub fn create_command(&self, line: &str) -> Command {
        let args = shlex::split(line).unwrap();
        let mut command = Command::new(&args[0]);
        command.args(&args[1..]).current_dir(self.get_path("")).stdin(Stdio::null());
        // Cargo sets these for the benchmark, and they would slow the start of every program.
        command.env_remove("LD_LIBRARY_PATH").env_remove("RUSTUP_TOOLCHAIN");
        command
            .env("XDG_CACHE_HOME", self.get_path("cache"))
            .env("XDG_CONFIG_HOME", self.get_path("config"));
        command
    }

    pub fn create_judge_command(&self, arguments: &str) -> Command {
        self.create_command(&format_judge_command(arguments))
    }

    pub fn create_judge_candidate<'a>(
        &'a self,
        name: &'a str,
        arguments: &str,
        exit_code: i32,
    ) -> Candidate<'a> {
        let arguments = arguments.to_owned();
        (name, Box::new(move || run_command(&mut self.create_judge_command(&arguments), exit_code)))
    }

    /// The binary that `PREVIOUS_JUDGE` names, with a cache of its own. `prepare` precedes each run.
    pub fn create_previous_candidate<'a>(
        &'a self,
        id: &str,
        prepare: impl Fn() + 'a,
    ) -> Option<Candidate<'a>> {
        let binary = std::env::var("PREVIOUS_JUDGE").ok()?;
        let command_line = format!("'{binary}' run {id} -j {WORKER_COUNT}");
        let run_once = move || {
            prepare();
            let mut command = self.create_command(&command_line);
            run_command(command.env("XDG_CACHE_HOME", self.get_path("previous-cache")), 0);
        };
        // The first run may start precompiling a header in the background.
        run_once();
        std::thread::sleep(Duration::from_secs(4));
        Some(("previous judge", Box::new(run_once)))
    }

    /// A plain `g++ -O2` or `rustc -O` build.
    pub fn compile_source(&self, source: &str) -> PathBuf {
        let binary = self.get_path(&source.replace(['/', '.'], "-"));
        let compiler = if source.ends_with(".rs") { "rustc -O --edition 2021" } else { "g++ -O2" };
        run_command(self.create_command(&format!("{compiler} {source} -o")).arg(&binary), 0);
        binary
    }

    /// Returns the peak resident memory of the largest process, in MiB.
    pub fn measure_peak_memory(&self, arguments: &str) -> f64 {
        // Builds first, so that the compiler's memory is not measured.
        self.create_judge_command(&format!("{arguments} --test 0")).output().unwrap();
        let output = self
            .create_command(&format!("time -f %M {}", format_judge_command(arguments)))
            .output()
            .expect("this needs GNU time");
        String::from_utf8_lossy(&output.stderr).lines().last().unwrap().parse::<f64>().unwrap()
            / 1024.0
    }
}

fn format_judge_command(arguments: &str) -> String {
    let jobs = if ["init", "list"].iter().any(|command| arguments.starts_with(command)) {
        String::new()
    } else {
        format!("-j {WORKER_COUNT}")
    };
    format!("'{}' {arguments} {jobs}", env!("CARGO_BIN_EXE_judge"))
}

pub fn run_command(command: &mut Command, exit_code: i32) {
    let output = command.output().unwrap();
    let log = [output.stdout, output.stderr].concat();
    assert_eq!(
        output.status.code(),
        Some(exit_code),
        "{command:?}\n{}",
        String::from_utf8_lossy(&log)
    );
}

pub fn run_in_parallel(count: usize, work: impl Fn(usize) + Sync) {
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..WORKER_COUNT {
            scope.spawn(|| {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    if index >= count {
                        break;
                    }
                    work(index);
                }
            });
        }
    });
}

pub fn start_and_drain(command: &mut Command, input: &Path) {
    // Cargo's library path would slow the start of every dynamically linked program.
    let mut child = command
        .env_clear()
        .stdin(File::open(input).unwrap())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut buffer = [0; 1 << 16];
    while child.stdout.as_mut().unwrap().read(&mut buffer).unwrap() > 0 {}
    assert!(child.wait().unwrap().success());
}

/// Only starts the program on each input and drains its output.
pub fn create_baseline<'a>(program: PathBuf, inputs: &'a [PathBuf]) -> Candidate<'a> {
    (
        "floor",
        Box::new(move || {
            run_in_parallel(inputs.len(), |index| {
                start_and_drain(&mut Command::new(&program), &inputs[index])
            })
        }),
    )
}

/// Returns the candidate with `setup` prepended to each run.
pub fn add_setup<'a>(setup: impl Fn() + 'a, (name, candidate): Candidate<'a>) -> Candidate<'a> {
    (
        name,
        Box::new(move || {
            setup();
            candidate()
        }),
    )
}

/// A number that no earlier call has returned, for an edit that changes what a program does.
pub fn generate_unique_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Prints median times, each also as a multiple of the first, and returns them in seconds.
/// Runs are interleaved, so that noise affects all candidates equally.
pub fn compare_timings(rounds: usize, candidates: &[Candidate]) -> Vec<f64> {
    let mut times = vec![Vec::new(); candidates.len()];
    for round in 0..=rounds {
        for ((_, candidate), times) in candidates.iter().zip(&mut times) {
            // Round 0 is a warm-up. Candidates slower than one second get only three rounds.
            if times.len() < 3 || times[0] < 1.0 {
                let start_time = Instant::now();
                candidate();
                if round > 0 {
                    times.push(start_time.elapsed().as_secs_f64());
                }
            }
        }
    }
    let compute_median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    let medians: Vec<_> = times.into_iter().map(compute_median).collect();
    for ((name, _), median) in candidates.iter().zip(&medians) {
        println!("  {name:<34}{:>10.1} ms{:>9.2} x", median * 1000.0, median / medians[0]);
    }
    medians
}

/// Generates about `bytes` bytes of random numbers, ten per line.
pub fn generate_numbers(bytes: usize, seed: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let generate_line = |_| {
        (0..10).map(|_| random.u32(..1_000_000_000).to_string()).collect::<Vec<_>>().join(" ")
            + "\n"
    };
    (0..bytes / 99).map(generate_line).collect()
}
