fn main() {
    println!("{}", slots::read(std::env::args().count() - 1));
}
