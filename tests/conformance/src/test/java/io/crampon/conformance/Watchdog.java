package io.crampon.conformance;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Ends a call that spins. ICU4J's backward search can loop for ever, and heeds no interrupt. */
final class Watchdog {
    private static final long MOST_PROCESSOR_NANOSECONDS = TimeUnit.SECONDS.toNanos(3);
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final Map<Thread, Call> CALLS = new ConcurrentHashMap<>();

    private static final class Call {
        private long firstSeen = -1;
    }

    static {
        Executors.newSingleThreadScheduledExecutor(task -> {
                    Thread thread = new Thread(task);
                    thread.setDaemon(true);
                    return thread;
                })
                .scheduleWithFixedDelay(() -> CALLS.forEach(Watchdog::check), 1, 1, TimeUnit.SECONDS);
    }

    private Watchdog() {}

    /** Null if the work had to be stopped. */
    @SuppressWarnings("removal")
    static <T> T finish(Supplier<T> work) {
        CALLS.put(Thread.currentThread(), new Call());
        try {
            return work.get();
        } catch (ThreadDeath stopped) {
            return null;
        } finally {
            CALLS.remove(Thread.currentThread());
        }
    }

    @SuppressWarnings({"deprecation", "removal"})
    private static void check(Thread thread, Call call) {
        long used = THREADS.getThreadCpuTime(thread.getId());
        if (call.firstSeen < 0) {
            call.firstSeen = used;
        } else if (used - call.firstSeen > MOST_PROCESSOR_NANOSECONDS && CALLS.remove(thread, call)) {
            thread.stop();
        }
    }
}
