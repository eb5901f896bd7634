package io.crampon;

/**
 * A SQL LIKE pattern under a collation: {@code %} stands for any text and {@code _} for one code point.
 * It is immutable and thread-safe, and needs no closing.
 */
public final class LikePattern {
    private final NativePattern pattern;

    LikePattern(NativePattern pattern) {
        this.pattern = pattern;
    }

    /** Whether all of {@code text} matches. */
    public boolean matches(byte[] text) {
        return pattern.ask(NativePattern.CONTAINS, text) >= 0;
    }

    public boolean matches(byte[] text, int offset, int length) {
        return pattern.ask(NativePattern.CONTAINS, text, offset, length) >= 0;
    }

    public boolean matches(long address, int length) {
        return pattern.ask(NativePattern.CONTAINS, address, length) >= 0;
    }

    /** The answer for each row; false for a null. */
    public boolean[] matches(StringBatch texts) {
        return pattern.ask(NativePattern.CONTAINS, texts);
    }
}
