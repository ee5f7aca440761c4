//! Parses an output, ignoring differences in whitespace.
#![allow(dead_code)] // Each program uses a subset of this module.

/// Each line has its tokens joined by single spaces.
#[derive(Default)]
pub struct Listing {
    pub header: String,
    /// Each piece's heading and moves. Lines before the first heading have an empty heading.
    pub blocks: Vec<(String, Vec<String>)>,
}

impl Listing {
    pub fn parse(text: &str) -> Listing {
        let normalized =
            text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        let mut lines = normalized.filter(|line| !line.is_empty());
        let mut listing = Listing { header: lines.next().unwrap_or_default(), blocks: Vec::new() };
        for line in lines {
            match listing.blocks.last_mut() {
                _ if line.starts_with("White") => listing.blocks.push((line, Vec::new())),
                Some((_, moves)) => moves.push(line),
                None => listing.blocks.push((String::new(), vec![line])),
            }
        }
        listing
    }

    /// Returns the sorted moves under `heading`, or none if that block is missing.
    pub fn get_moves(&self, heading: &str) -> Vec<&str> {
        let blocks = self.blocks.iter().filter(|block| block.0 == heading);
        let mut moves: Vec<_> = blocks.flat_map(|block| &block.1).map(String::as_str).collect();
        moves.sort_unstable();
        moves
    }
}
