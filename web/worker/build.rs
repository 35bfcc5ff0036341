fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The default of 1 MiB is less than a native main thread gets, and overflowing it leaves no message.
    if std::env::var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("wasm32") {
        println!("cargo::rustc-link-arg-bins=-zstack-size=16777216");
    }
}
