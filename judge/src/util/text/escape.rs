//! Escapes and truncates untrusted text, such as program output and file names, for a terminal.

use std::fmt::Write;

use unicode_width::UnicodeWidthChar;

/// Escapes control characters (including LF), invisible characters and invalid UTF-8.
pub fn escape_control_chars(bytes: impl AsRef<[u8]>) -> String {
    escape_bytes(bytes.as_ref(), is_invisible)
}

/// Like `escape_control_chars`, but preserves the joiners and spaces that some scripts use in
/// names.
pub fn escape_person_name(name: &str) -> String {
    escape_bytes(name.as_bytes(), |character| {
        is_invisible(character) && !"\u{a0}\u{180e}\u{200c}\u{200d}\u{3000}".contains(character)
    })
}

fn escape_bytes(bytes: &[u8], should_escape: impl Fn(char) -> bool) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                ' '..='~' => text.push(character),
                '\0'..='\x7f' => text.extend((character as u8).escape_ascii().map(char::from)),
                _ if should_escape(character) => text.extend(character.escape_unicode()),
                _ => text.push(character),
            }
        }
        let _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text
}

/// Like `escape_control_chars`, but preserves line feeds.
pub fn escape_lines(bytes: impl AsRef<[u8]>) -> String {
    let lines = bytes.as_ref().split(|&byte| byte == b'\n');
    lines.map(escape_control_chars).collect::<Vec<_>>().join("\n")
}

fn is_invisible(character: char) -> bool {
    let is_format_character = matches!(
        character,
        '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{ffff}'
    );
    is_format_character || character.is_control() || character.is_whitespace()
}

/// Truncates `text` to a display width of `columns`, and appends an ellipsis if it was wider.
pub fn truncate(text: &str, columns: usize) -> String {
    let mut width = 0;
    for (offset, character) in text.char_indices() {
        width += character.width().unwrap_or(0).max(1);
        if width > columns {
            return format!("{}…", &text[..offset]);
        }
    }
    text.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_controls_and_keeps_letters() {
        assert_eq!(escape_control_chars(b"\x1b[2J\r\t\xff"), r"\x1b[2J\r\t\xff");
        assert_eq!(escape_control_chars("é\u{9b}\u{202e}\u{a0}棋"), r"é\u{9b}\u{202e}\u{a0}棋");
    }
}
