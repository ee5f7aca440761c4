//! `visualizer INPUT OUTPUT ANSWER`: draws the first piece whose moves are wrong.

mod listing;
mod rules;

use listing::Listing;
use rules::Piece;
use rules::chess::{self, Square};

fn main() {
    let (pieces, output, answer) = chess::read_files(rules::parse_input);
    let (printed, expected) = (Listing::parse(&output), Listing::parse(&answer));
    let parse_squares = |listing: &Listing, piece: &Piece| -> Vec<Square> {
        let moves = listing.get_moves(&piece.format_heading());
        moves.iter().filter_map(|text| Square::parse(text.split(' ').next()?).ok()).collect()
    };
    let get_letter = |square| {
        let piece = rules::get_piece(&pieces, square)?;
        piece
            .name
            .chars()
            .next()
            .map(|letter| if piece.is_white { letter.to_ascii_uppercase() } else { letter })
    };
    if let Some(piece) = pieces
        .iter()
        .find(|piece| parse_squares(&printed, piece) != parse_squares(&expected, piece))
    {
        println!("the {} on {}, with White in capitals", piece.name, piece.square);
        chess::draw_move_diff(
            get_letter,
            &parse_squares(&printed, piece),
            &parse_squares(&expected, piece),
        );
    }
}
