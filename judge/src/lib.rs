//! A local judge for competitive programming. `docs/development.md` maps the modules.

mod atomic_write;
mod build;
mod cache;
pub mod check;
pub mod cli;
mod commands;
mod config;
mod console;
mod engine;
pub mod formats;
mod lang;
pub mod model;
mod report;
mod score;
mod session;
mod testgen;
mod util;

#[allow(unsafe_code)]
mod process;
