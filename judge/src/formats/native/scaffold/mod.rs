//! Creates problems, solutions and tests in the user's directories. Existing files are never
//! overwritten, and related files are written in one transaction.

mod names;
mod problem;
mod test;

pub use names::check_name;
pub use problem::{add_interactor, add_problem, create_problem, init_workspace};
pub use test::{save_numbered_test, save_test};
