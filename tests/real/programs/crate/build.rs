// Links the C object that C_OBJECT names.
fn main() {
    println!("cargo:rustc-link-arg={}", std::env::var("C_OBJECT").unwrap());
}
