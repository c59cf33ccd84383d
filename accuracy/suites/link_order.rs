//! A build script that has the linker shuffle a bench executable's sections, if the accuracy
//! program sets a seed for that.

fn main() {
    println!("cargo::rerun-if-env-changed=ACCURACY_LINK_ORDER");
    if let Ok(seed) = std::env::var("ACCURACY_LINK_ORDER") {
        println!("cargo::rustc-link-arg-benches=-Wl,--shuffle-sections=*={seed}");
    }
}
