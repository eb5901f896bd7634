package io.crampon;

import java.util.Arrays;

/**
 * Makes it impossible to read a batch's memory after it is freed, at the price of one comparison for each read.
 *
 * <p>A thread enrols on its first read and leaves when it calls {@link #close}. A closed batch is freed as soon as no
 * thread is enrolled, so at once if one thread reads and closes it. If an enrolled thread never closes it, it is freed
 * when it becomes unreachable, which is why each read ends with a reachability fence.
 */
final class BatchMemory {
    private static final Thread[] NOBODY = {};

    private final NativeHandle handle;
    /** Not volatile, so that loops can hoist the check. A stale value only ever names a thread that is enrolled. */
    private Thread firstReader;

    private volatile Thread[] readers = NOBODY;
    private volatile boolean closed;

    BatchMemory(NativeHandle handle) {
        this.handle = handle;
    }

    /** Keeps the memory valid for this thread until it closes the batch. */
    void enter() {
        if (firstReader != Thread.currentThread()) {
            enterAsAnother();
        }
    }

    synchronized void close() {
        Thread current = Thread.currentThread();
        closed = true;
        firstReader = null;
        int remaining = 0;
        Thread[] others = new Thread[readers.length];
        for (Thread reader : readers) {
            if (reader != current && reader.isAlive()) {
                others[remaining++] = reader;
            }
        }
        readers = Arrays.copyOf(others, remaining);
        if (remaining == 0) {
            handle.close();
        }
    }

    private void enterAsAnother() {
        for (Thread reader : readers) {
            if (reader == Thread.currentThread() && !closed) {
                return;
            }
        }
        enrol();
    }

    private synchronized void enrol() {
        if (closed) {
            throw new CramponException.Closed("the batch is closed", null);
        }
        Thread[] enrolled = Arrays.copyOf(readers, readers.length + 1);
        enrolled[readers.length] = Thread.currentThread();
        readers = enrolled;
        firstReader = enrolled[0];
    }
}
