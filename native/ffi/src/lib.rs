//! libcrampon: the C ABI and the JNI shims. Both are thin, and every entry runs inside [`crampon_boundary::guard`].

#![allow(unsafe_code, reason = "this crate is the boundary to C and the JVM")]

pub mod c;
mod host_batch;
mod host_strings;
mod jni;
