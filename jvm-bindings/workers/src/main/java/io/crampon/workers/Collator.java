package io.crampon.workers;

import io.crampon.Collation;
import io.crampon.LikePattern;
import io.crampon.SearchPattern;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * What one call of a SQL function keeps between rows: the collation and the pattern, which seldom change. Each is held
 * in one immutable record, so threads may share it.
 */
public final class Collator {
    public static final String KEY = "Bytes that order and equate as the string does under the collation";
    public static final String COMPARE = "Compares two strings under the collation: -1, 0 or 1";
    public static final String CONTAINS = "Whether the first string contains the second under the collation";
    public static final String STARTS_WITH = "Whether the first string starts with the second under the collation";
    public static final String ENDS_WITH = "Whether the first string ends with the second under the collation";
    public static final String LIKE = "Whether the string matches the LIKE pattern under the collation";

    private Named named;
    private Compiled<SearchPattern> literal;
    private Compiled<LikePattern> like;

    /** An engine's string, in place. */
    public record Text(byte[] bytes, int offset, int length) {
        private boolean is(byte[] other) {
            return Arrays.equals(bytes, offset, offset + length, other, 0, other.length);
        }

        private byte[] copy() {
            return Arrays.copyOfRange(bytes, offset, offset + length);
        }

        private String decode() {
            return new String(bytes, offset, length, StandardCharsets.UTF_8);
        }
    }

    private record Named(byte[] name, Collation collation) {}

    private record Compiled<T>(Collation collation, byte[] source, int escape, T pattern) {
        boolean isOf(Collation other, Text text, int otherEscape) {
            return collation == other && escape == otherEscape && text.is(source);
        }
    }

    public byte[] key(Text text, Text name) {
        return collation(name).sortKey(text.bytes, text.offset, text.length);
    }

    public long compare(Text left, Text right, Text name) {
        return Integer.signum(
                collation(name).compare(left.bytes, left.offset, left.length, right.bytes, right.offset, right.length));
    }

    public boolean contains(Text text, Text part, Text name) {
        return literal(part, name).contains(text.bytes, text.offset, text.length);
    }

    public boolean startsWith(Text text, Text part, Text name) {
        return literal(part, name).startsWith(text.bytes, text.offset, text.length);
    }

    public boolean endsWith(Text text, Text part, Text name) {
        return literal(part, name).endsWith(text.bytes, text.offset, text.length);
    }

    /** {@code escape} is one character, or null for none. */
    public boolean like(Text text, Text pattern, Text name, Text escape) {
        Collation collation = collation(name);
        int codePoint = escape == null ? -1 : codePoint(escape.decode());
        Compiled<LikePattern> last = like;
        if (last == null || !last.isOf(collation, pattern, codePoint)) {
            last = new Compiled<>(collation, pattern.copy(), codePoint, collation.like(pattern.copy(), codePoint));
            like = last;
        }
        return last.pattern.matches(text.bytes, text.offset, text.length);
    }

    private static int codePoint(String escape) {
        if (escape.codePointCount(0, escape.length()) != 1) {
            throw new IllegalArgumentException("the escape must be one character, not '" + escape + "'");
        }
        return escape.codePointAt(0);
    }

    private SearchPattern literal(Text part, Text name) {
        Collation collation = collation(name);
        Compiled<SearchPattern> last = literal;
        if (last == null || !last.isOf(collation, part, -1)) {
            last = new Compiled<>(collation, part.copy(), -1, collation.pattern(part.copy()));
            literal = last;
        }
        return last.pattern;
    }

    private Collation collation(Text name) {
        Named last = named;
        if (last == null || !name.is(last.name)) {
            last = new Named(name.copy(), Collation.forName(name.decode()));
            named = last;
        }
        return last.collation;
    }
}
