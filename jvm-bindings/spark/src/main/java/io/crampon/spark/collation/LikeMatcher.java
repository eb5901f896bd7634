package io.crampon.spark.collation;

import io.crampon.LikePattern;
import java.io.Serializable;
import org.apache.spark.unsafe.types.UTF8String;

/** LIKE under a locale. It keeps the last pattern compiled, which is nearly always the only one. */
public final class LikeMatcher implements Serializable {
    private static final long serialVersionUID = 1;

    private final Collator collator;
    private final char escape;
    private transient Compiled last;

    private record Compiled(UTF8String source, LikePattern pattern) {}

    public LikeMatcher(Collator collator, char escape) {
        this.collator = collator;
        this.escape = escape;
    }

    public boolean matches(UTF8String text, UTF8String pattern) {
        Compiled compiled = last;
        if (compiled == null || !compiled.source.binaryEquals(pattern)) {
            if (!collator.isNative()) {
                throw new UnsupportedOperationException("LIKE under " + collator
                        + " needs Crampon's native library, which this JVM could not load; its log says why");
            }
            compiled = new Compiled(pattern.copy(), collator.collation().like(pattern.getBytes(), escape));
            last = compiled;
        }
        return text.getBaseObject() instanceof byte[] array
                ? compiled.pattern.matches(array, Collator.start(text), text.numBytes())
                : compiled.pattern.matches(text.getBytes());
    }
}
