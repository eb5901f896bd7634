//! libcrampon: the C ABI and the JNI shims.
