//! Compiles the C++ half of the bridge into the same static library.

fn main() {
    cxx_build::bridge("src/lib.rs")
        .file("src/bridge.cpp")
        .includes(["include", "src", "../../include"])
        .std("c++17")
        .compile("crampon_cxx_glue");
    for input in ["src", "include", "../../include"] {
        println!("cargo::rerun-if-changed={input}");
    }
}
