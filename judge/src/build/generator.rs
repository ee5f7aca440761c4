//! The build request for a generator.

use super::request::BuildRequest;
use crate::config::{Config, Syntax};
use crate::lang::lexer::{self, Dialect};
use crate::model::Source;
use crate::util::MIB;
use crate::util::text::clean;

/// This includes no header and avoids `int`, as the generator's own macros may have changed them.
const TIME_WRAPPER_SOURCE: &str = r#"
unsigned judge_process_id(void) __asm__("getpid");
long judge_real_time(long *) __asm__("__real_time");
long judge_time(long *) __asm__("__wrap_time");
long judge_time(long *copy) {
    long now = (judge_real_time(0) + 7919L * judge_process_id()) % 2147483647;
    return copy ? *copy = now : now;
}
"#;

impl BuildRequest {
    /// A C or C++ generator that seeds itself with `time(0)` would print one input for a whole
    /// second, so it is built with a clock that differs for every process.
    pub fn from_generator(source: &Source, config: &Config) -> Self {
        let mut request = Self::from_jury_program(source);
        let text = clean::read_prefix(&source.path, MIB).unwrap_or_default();
        let calls_time = lexer::tokenize(&text, Dialect::C)
            .windows(2)
            .any(|pair| lexer::starts_with(pair, &["time", "("]));
        if cfg!(target_os = "linux")
            && config.detect_syntax(&source.path) == Syntax::C
            && calls_time
        {
            request.extras.flags.push("-Wl,--wrap=time".to_owned());
            request.extras.appended_source = TIME_WRAPPER_SOURCE.to_owned();
        }
        request
    }
}
