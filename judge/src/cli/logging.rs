//! The log that `JUDGE_LOG=debug` writes to stderr: each command line and each cache decision.

use anyhow::{Context, Result};
use tracing::level_filters::LevelFilter;

const LEVEL_VARIABLE: &str = "JUDGE_LOG";

pub fn initialize() -> Result<()> {
    let Some(value) = std::env::var_os(LEVEL_VARIABLE).filter(|value| !value.is_empty()) else {
        return Ok(());
    };
    let value = value.to_string_lossy();
    let level = value.parse::<LevelFilter>().ok().with_context(|| {
        format!("{LEVEL_VARIABLE} is `{}`; expected `debug` or `off`", value.escape_debug())
    })?;
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .init();
    Ok(())
}
