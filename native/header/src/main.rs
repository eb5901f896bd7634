//! Rewrites `include/crampon.h` from the sources of the C ABI.

use std::error::Error;
use std::path::{Path, PathBuf};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn generate() -> Result<String, Box<dyn Error>> {
    let mut config = cbindgen::Config::from_file(in_repository("native/header/cbindgen.toml"))?;
    config.after_includes = Some(format!("\n{}", include_str!("preamble.h").trim_end()));
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(in_repository("native/ffi/src/c/mod.rs"))
        .generate()?
        .write(&mut header);
    Ok(String::from_utf8(header)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    Ok(std::fs::write(in_repository("include/crampon.h"), generate()?)?)
}

#[test]
fn the_committed_header_is_current() -> Result<(), Box<dyn Error>> {
    let committed = std::fs::read_to_string(in_repository("include/crampon.h"))?;
    assert!(committed == generate()?, "include/crampon.h is stale: run `cargo run -p crampon-header`");
    Ok(())
}
