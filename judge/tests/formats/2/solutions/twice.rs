fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    println!("{}", 2 * input.trim().parse::<i32>().unwrap());
}
