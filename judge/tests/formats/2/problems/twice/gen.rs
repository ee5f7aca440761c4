mod part;

fn main() {
    println!("{}", part::argument());
}
