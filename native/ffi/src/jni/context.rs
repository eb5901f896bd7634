//! `io.crampon.Context`.

use crampon_boundary::objects;
use crampon_scan::Context;
use jni::EnvUnowned;
use jni::objects::{JClass, JString};
use jni::sys::jlong;

use super::boundary::{call, text};
use super::handle::{self, native_free};

#[unsafe(no_mangle)]
extern "system" fn Java_io_crampon_Context_nativeNew(env: EnvUnowned, _class: JClass, options: JString) -> jlong {
    call(env, |env| Ok(handle::new(objects::new_context(&text(env, &options)?)?)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_crampon_Context_nativeMetric(
    env: EnvUnowned,
    _class: JClass,
    context: jlong,
    name: JString,
) -> jlong {
    // SAFETY: Java holds the handle for this call.
    let context = unsafe { handle::borrow::<Context>(context) };
    call(env, |env| Ok(objects::metric(context, &text(env, &name)?)?.try_into().unwrap_or(jlong::MAX)))
}

native_free!(Java_io_crampon_Context_nativeFree, Context);
