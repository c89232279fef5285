//! Rebuilds the crate when a model is added, changed or removed, which `include_dir!` cannot see.

fn main() {
    let is_live = std::env::var_os("CARGO_FEATURE_LIVE_MODELS").is_some();
    println!("cargo::rerun-if-changed={}", if is_live { "build.rs" } else { "models" });
}
