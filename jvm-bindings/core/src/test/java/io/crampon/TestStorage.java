package io.crampon;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;

/** Local files through the callbacks, with a hook that runs before each open, length and read. */
final class TestStorage implements Storage {
    interface Hook {
        void run() throws IOException;
    }

    final AtomicInteger openFiles = new AtomicInteger();
    volatile Hook hook = () -> {};

    @Override
    public File open(String path, OptionalLong lengthHint) throws IOException {
        hook.run();
        RandomAccessFile file = new RandomAccessFile(path.replaceFirst("^file:", ""), "r");
        openFiles.incrementAndGet();
        return new File() {
            @Override
            public long length() throws IOException {
                hook.run();
                return file.length();
            }

            @Override
            public void read(long offset, byte[] buffer) throws IOException {
                hook.run();
                file.seek(offset);
                file.readFully(buffer);
            }

            @Override
            public void close() throws IOException {
                openFiles.decrementAndGet();
                file.close();
            }
        };
    }
}
