pub fn argument() -> String {
    std::env::args().nth(1).unwrap()
}
