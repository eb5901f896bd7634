//! Names the library by its ABI version, which changes only if a program linked against an earlier one would break.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libcrampon.so.0");
        // A JVM unloads a library with its class loader, while threads may still have our destructors to run.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
