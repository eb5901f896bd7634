package io.crampon.workertest;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

/** Polls for what another process does. */
public final class Await {
    private Await() {}

    public static void until(Duration limit, String what, Callable<Boolean> condition) {
        for (long start = System.nanoTime(); !holds(condition); LockSupport.parkNanos(20_000_000)) {
            if (System.nanoTime() - start > limit.toNanos()) {
                throw new IllegalStateException("gave up waiting for " + what);
            }
        }
    }

    private static boolean holds(Callable<Boolean> condition) {
        try {
            return condition.call();
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }
}
