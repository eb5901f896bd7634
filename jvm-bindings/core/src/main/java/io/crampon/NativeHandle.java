package io.crampon;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Owns a native object and frees it exactly once: when it is closed and no call is using it, or when the handle has
 * become unreachable without being closed.
 */
final class NativeHandle {
    /** Its one daemon thread is Java's, and does not keep the JVM from exiting. */
    static final Cleaner CLEANER = Cleaner.create();

    private static final int CLOSED = Integer.MIN_VALUE;

    private final String noun;
    private final long address;
    private final Cleaner.Cleanable cleanable;
    /** The number of calls in flight, with {@link #CLOSED} in the sign bit. */
    private final AtomicInteger state = new AtomicInteger();

    /** {@code free} must not refer to the handle's owner, or a leaked one would never be collected. */
    NativeHandle(String noun, long address, LongConsumer free) {
        this.noun = noun;
        this.address = address;
        this.cleanable = CLEANER.register(this, () -> free.accept(address));
    }

    /** Runs {@code call} with the object's address, which stays valid until it returns. */
    <T> T use(LongFunction<T> call) {
        if (!acquire()) {
            throw new CramponException.Closed("the " + noun + " is closed", null);
        }
        try {
            return call.apply(address);
        } finally {
            release();
        }
    }

    /** Like {@link #use}, but does nothing once the handle is closed. */
    void ifOpen(LongConsumer call) {
        if (acquire()) {
            try {
                call.accept(address);
            } finally {
                release();
            }
        }
    }

    /** Refuses new calls. Never waits: the last call in flight frees the object. */
    void close() {
        if (state.getAndUpdate(calls -> calls | CLOSED) == 0) {
            cleanable.clean();
        }
    }

    private boolean acquire() {
        return state.getAndUpdate(calls -> calls < 0 ? calls : calls + 1) >= 0;
    }

    private void release() {
        if (state.decrementAndGet() == CLOSED) {
            cleanable.clean();
        }
        Reference.reachabilityFence(this);
    }
}
