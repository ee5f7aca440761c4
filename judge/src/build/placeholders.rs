//! Expands `{placeholders}` in commands. Each argument is expanded once and never split, so a path
//! remains one argument regardless of its characters.

use std::collections::BTreeMap;
use std::ffi::OsString;

#[derive(Clone, Default)]
pub struct Placeholders(BTreeMap<&'static str, Vec<OsString>>);

impl Placeholders {
    pub fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.set_list(name, [value]);
    }

    pub fn set_list(
        &mut self,
        name: &'static str,
        values: impl IntoIterator<Item = impl Into<OsString>>,
    ) {
        self.0.insert(name, values.into_iter().map(Into::into).collect());
    }

    pub fn expand(&self, template: &[String]) -> Vec<OsString> {
        let args = template.iter().flat_map(|arg| match self.parse_placeholder(arg) {
            Some((list, "")) => list.to_vec(),
            _ => vec![self.expand_arg(arg)],
        });
        args.collect()
    }

    pub fn expand_arg(&self, mut arg: &str) -> OsString {
        let mut expanded = OsString::new();
        while let Some(first) = arg.chars().next() {
            if let Some(([value], rest)) = self.parse_placeholder(arg) {
                expanded.push(value);
                arg = rest;
            } else {
                expanded.push(&arg[..first.len_utf8()]);
                arg = &arg[first.len_utf8()..];
            }
        }
        expanded
    }

    fn parse_placeholder<'a>(&self, text: &'a str) -> Option<(&[OsString], &'a str)> {
        let (name, rest) = text.strip_prefix('{')?.split_once('}')?;
        Some((self.0.get(name)?, rest))
    }
}
