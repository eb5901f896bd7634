package io.crampon.workers;

import io.crampon.Storage;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.OptionalLong;

/** Counts a split's reads for the engine's statistics, and stops them once the engine has interrupted the thread. */
final class MeteredStorage implements Storage {
    private final Storage storage;
    long bytes;
    long nanoseconds;

    MeteredStorage(Storage storage) {
        this.storage = storage;
    }

    @Override
    public File open(String path, OptionalLong lengthHint) throws IOException {
        File file = storage.open(path, lengthHint);
        return new File() {
            @Override
            public long length() throws IOException {
                return file.length();
            }

            @Override
            public void read(long offset, byte[] buffer) throws IOException {
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException("the query was stopped");
                }
                long start = System.nanoTime();
                file.read(offset, buffer);
                nanoseconds += System.nanoTime() - start;
                bytes += buffer.length;
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }
}
