//! `maximum SEED OBJECTIVE GROUP`: a board with as many `moves`, `captures` or `movers` (white
//! pieces that can move) as a local search finds, to exceed any fixed capacity.

mod rules;

use rules::Piece;
use rules::chess::{self, Random, Square};

const ITERATION_COUNT: usize = 300_000;

/// Indexed like `Square::all()`.
type WhiteSquares = [bool; 64];

/// Scores a board from each square's `rays`, given as indices. `Rules` is too slow for a search.
fn compute_score(is_white: &WhiteSquares, rays: &[Vec<Vec<usize>>], objective: &str) -> usize {
    // For `captures`, every other square has a black piece.
    let range = if objective == "captures" { 1 } else { 7 };
    let max_score_per_piece = if objective == "movers" { 1 } else { usize::MAX };
    let count_moves =
        |ray: &Vec<usize>| ray.iter().take(range).take_while(|&&index| !is_white[index]).count();
    let movers = (0..64).filter(|&index| is_white[index]);
    movers
        .map(|index| rays[index].iter().map(count_moves).sum::<usize>().min(max_score_per_piece))
        .sum()
}

/// Threshold accepting: keeps a change unless it loses more than a threshold that falls to 0.
fn search_board(name: &str, objective: &str, random: &mut Random) -> WhiteSquares {
    let get_index = |square: Square| (8 * square.column + square.row) as usize;
    let list_rays = |from: Square| {
        let rays = rules::get_directions(name).iter().map(|&step| from.cast_ray(step));
        rays.map(|ray| ray.into_iter().map(get_index).collect()).collect()
    };
    let rays: Vec<_> = Square::all().into_iter().map(list_rays).collect();
    let mut current = (0, [false; 64]);
    let mut best = current;
    for iteration in (0..ITERATION_COUNT).rev() {
        let mut is_white = current.1;
        for _ in 0..=random.generate_index(2) {
            is_white[random.generate_index(64)] ^= true;
        }
        let score = compute_score(&is_white, &rays, objective);
        if score + random.generate_index(1 + 8 * iteration / ITERATION_COUNT) >= current.0 {
            current = (score, is_white);
            best = best.max(current);
        }
    }
    best.1
}

fn main() {
    let mut random = Random::from_args();
    let objective: String = chess::parse_required_arg(2, "OBJECTIVE");
    if !["moves", "captures", "movers"].contains(&objective.as_str()) {
        chess::exit_with_error(
            2,
            &format!("expected moves, captures or movers, found {objective:?}"),
        );
    }
    let group: String = chess::parse_required_arg(3, "GROUP");
    // In `mixed`, queens maximize every objective.
    let name = rules::get_allowed_names(&group, true)
        .iter()
        .max_by_key(|name| rules::get_directions(name).len())
        .unwrap();
    let mut pieces = Vec::new();
    for (is_white, square) in
        search_board(name, &objective, &mut random).into_iter().zip(Square::all())
    {
        if is_white {
            pieces.push(Piece { square, is_white, name });
        } else if objective == "captures" {
            pieces.push(Piece::generate_random(&mut random, &group, square, false));
        }
    }
    rules::print_pieces(&random.shuffle_items(pieces));
}
