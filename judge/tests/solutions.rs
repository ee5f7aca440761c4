//! The three shipped solutions, and the coverage of their stored tests.

mod solutions {
    mod attacks;
    mod coverage;
    mod oracle;
    mod parsing;
    mod programs;
    mod stored_boards;
}
