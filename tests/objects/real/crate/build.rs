fn main() {
    println!("cargo:rustc-env=LAST_SLOT=7");
}
