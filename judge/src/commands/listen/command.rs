//! The arguments and the output of `judge listen`.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use anyhow::{Context, Result};
use clap::Args;

use super::import::{ImportResult, Importer};
use super::serve_requests;
use crate::commands::status::Status;
use crate::config::Config;
use crate::console;
use crate::session::resolve::find_workspace_or_default;
use crate::util::text::{format_path, pluralize};

/// The extension posts to all of these ports, so any one that no editor has bound works.
const DEFAULT_PORTS: [u16; 7] = [27121, 10043, 10045, 1327, 4244, 6174, 10042];

#[derive(Args)]
#[command(
    after_help = "Example:\n  judge listen --lang cpp    then click the extension's + on a problem or a contest"
)]
pub struct Arguments {
    /// The port on 127.0.0.1 [default: the first free port that the extension posts to, starting at 27121]
    #[arg(long = "port", value_name = "N")]
    port: Option<u16>,
    /// The language of new solutions [default: from config.toml, else rust]
    #[arg(long = "lang", value_name = "L")]
    lang: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let config = Config::load()?;
    let language = config.get_template_language(arguments.lang.as_deref())?;
    let workspace = find_workspace_or_default()?;
    let ports = arguments.port.map_or(DEFAULT_PORTS.to_vec(), |port| vec![port]);
    let addresses: Vec<_> =
        ports.iter().map(|&port| SocketAddr::from((Ipv4Addr::LOCALHOST, port))).collect();
    let listener = TcpListener::bind(&addresses[..])
        .with_context(|| format!("cannot listen on port {}; try another --port", ports[0]))?;
    console::print_note(format!(
        "listening on {} for Competitive Companion; Ctrl-C stops",
        listener.local_addr()?
    ));
    serve_requests(
        &listener,
        &Importer { workspace: &workspace, config: &config, language },
        |result| {
            if let Err(error) = result.and_then(print_import_result) {
                console::print_note(format!("{error:#}"));
            }
        },
    );
    Ok(Status::Accepted)
}

fn print_import_result(result: ImportResult) -> Result<()> {
    let ImportResult { id, new_sample_count, solutions, interactive } = result;
    let solutions: Vec<_> = solutions.iter().map(|path| format_path(path)).collect();
    if interactive {
        console::print_note(format!(
            "{id} is interactive: to judge it, fill in problems/{id}/interactor.*"
        ));
    }
    console::print_line(format!(
        "{id}: {}; edit {}, then `judge run {id}`",
        pluralize(new_sample_count, "new sample"),
        solutions.join(" or ")
    ))
}
