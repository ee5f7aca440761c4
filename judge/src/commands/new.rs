//! The arguments and the output of `judge new`.

use anyhow::Result;
use clap::Args;

use super::status::Status;
use crate::config::Config;
use crate::console;
use crate::formats::native::scaffold;
use crate::session::resolve::find_workspace_or_default;
use crate::util::text::{format_path, quote_shell_arg};

const EXAMPLES: &str = "\
Example:
  judge new two-sum --lang cpp --site codeforces

The solution is a copy of template.EXT from the workspace or from ~/.config/judge, if there is one.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The problem's name in the workspace
    id: String,
    /// rust, c, cpp, python, java, kotlin, csharp, go, javascript, or an extension [default: from config.toml, else rust]
    #[arg(long = "lang", value_name = "L")]
    lang: Option<String>,
    /// atcoder, codeforces, cses, jutge, kattis, library-checker, luogu, usaco or yukicoder
    #[arg(long = "site", value_name = "S")]
    site: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let (id, language, site) =
        (&arguments.id, arguments.lang.as_deref(), arguments.site.as_deref());
    let (created_paths, is_builtin_copy) = scaffold::create_problem(
        &find_workspace_or_default()?,
        &Config::load()?,
        id,
        language,
        site,
    )?;
    if is_builtin_copy {
        console::print_line(format!("copied the built-in problem {id}, with its tests"))?;
    }
    for path in &created_paths {
        console::print_line(format!("made {}", format_path(path)))?;
    }
    console::print_note(format!(
        "add a test with `judge add {} sample/1 --input FILE --answer FILE`",
        quote_shell_arg(id)
    ));
    Ok(Status::Accepted)
}
