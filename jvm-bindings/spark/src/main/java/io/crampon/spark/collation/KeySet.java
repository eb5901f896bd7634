package io.crampon.spark.collation;

import java.io.Serializable;
import java.util.HashSet;
import org.apache.spark.unsafe.types.UTF8String;

/** The values of an IN list, looked up by key. */
public final class KeySet implements Serializable {
    private static final long serialVersionUID = 1;

    private final Collator collator;
    private final HashSet<UTF8String> keys = new HashSet<>();

    public KeySet(Collator collator, UTF8String[] values) {
        this.collator = collator;
        for (UTF8String value : values) {
            keys.add(collator.key(value));
        }
    }

    public boolean contains(UTF8String text) {
        return keys.contains(collator.key(text));
    }
}
