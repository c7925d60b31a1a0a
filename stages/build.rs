//! Tells the `notarius` build where these sources lie, so that their digest can enter its cache keys.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=sources={}/src", env!("CARGO_MANIFEST_DIR"));
}
