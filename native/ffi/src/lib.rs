//! libcrampon: the C ABI and the JNI shims. Both are thin, and every entry runs inside [`guard::guard`].

#![allow(unsafe_code, reason = "this crate is the boundary to C and the JVM")]

pub mod c;
mod collation;
mod guard;
mod jni;
mod objects;
mod options;
