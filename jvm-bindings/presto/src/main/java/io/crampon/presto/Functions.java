package io.crampon.presto;

import static com.facebook.presto.common.type.StandardTypes.BOOLEAN;
import static com.facebook.presto.common.type.StandardTypes.INTEGER;
import static com.facebook.presto.common.type.StandardTypes.VARBINARY;
import static com.facebook.presto.common.type.StandardTypes.VARCHAR;

import com.facebook.presto.spi.function.Description;
import com.facebook.presto.spi.function.ScalarFunction;
import com.facebook.presto.spi.function.SqlType;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.crampon.workers.Collator;
import java.util.Set;

/** The collation functions. The engine makes an instance for each call in a query, and wants one class for each. */
public final class Functions {
    static final Set<Class<?>> ALL = Set.of(
            Key.class, Compare.class, Contains.class, StartsWith.class, EndsWith.class, Like.class, EscapedLike.class);

    private Functions() {}

    private static Collator.Text of(Slice slice) {
        return slice.hasByteArray()
                ? new Collator.Text(slice.byteArray(), slice.byteArrayOffset(), slice.length())
                : new Collator.Text(slice.getBytes(), 0, slice.length());
    }

    @ScalarFunction("collation_key")
    @Description(Collator.KEY)
    public static final class Key {
        private final Collator collator = new Collator();

        @SqlType(VARBINARY)
        public Slice key(@SqlType(VARCHAR) Slice text, @SqlType(VARCHAR) Slice name) {
            try {
                return Slices.wrappedBuffer(collator.key(of(text), of(name)));
            } catch (RuntimeException failure) {
                throw Errors.ofFunction(failure);
            }
        }
    }

    @ScalarFunction("collation_compare")
    @Description(Collator.COMPARE)
    public static final class Compare {
        private final Collator collator = new Collator();

        @SqlType(INTEGER)
        public long compare(@SqlType(VARCHAR) Slice left, @SqlType(VARCHAR) Slice right, @SqlType(VARCHAR) Slice name) {
            try {
                return collator.compare(of(left), of(right), of(name));
            } catch (RuntimeException failure) {
                throw Errors.ofFunction(failure);
            }
        }
    }

    @ScalarFunction("collation_contains")
    @Description(Collator.CONTAINS)
    public static final class Contains {
        private final Collator collator = new Collator();

        @SqlType(BOOLEAN)
        public boolean contains(
                @SqlType(VARCHAR) Slice text, @SqlType(VARCHAR) Slice part, @SqlType(VARCHAR) Slice name) {
            try {
                return collator.contains(of(text), of(part), of(name));
            } catch (RuntimeException failure) {
                throw Errors.ofFunction(failure);
            }
        }
    }

    @ScalarFunction("collation_starts_with")
    @Description(Collator.STARTS_WITH)
    public static final class StartsWith {
        private final Collator collator = new Collator();

        @SqlType(BOOLEAN)
        public boolean startsWith(
                @SqlType(VARCHAR) Slice text, @SqlType(VARCHAR) Slice part, @SqlType(VARCHAR) Slice name) {
            try {
                return collator.startsWith(of(text), of(part), of(name));
            } catch (RuntimeException failure) {
                throw Errors.ofFunction(failure);
            }
        }
    }

    @ScalarFunction("collation_ends_with")
    @Description(Collator.ENDS_WITH)
    public static final class EndsWith {
        private final Collator collator = new Collator();

        @SqlType(BOOLEAN)
        public boolean endsWith(
                @SqlType(VARCHAR) Slice text, @SqlType(VARCHAR) Slice part, @SqlType(VARCHAR) Slice name) {
            try {
                return collator.endsWith(of(text), of(part), of(name));
            } catch (RuntimeException failure) {
                throw Errors.ofFunction(failure);
            }
        }
    }

    @ScalarFunction("collation_like")
    @Description(Collator.LIKE)
    public static final class Like {
        private final Collator collator = new Collator();

        @SqlType(BOOLEAN)
        public boolean like(
                @SqlType(VARCHAR) Slice text, @SqlType(VARCHAR) Slice pattern, @SqlType(VARCHAR) Slice name) {
            try {
                return collator.like(of(text), of(pattern), of(name), null);
            } catch (RuntimeException failure) {
                throw Errors.ofFunction(failure);
            }
        }
    }

    @ScalarFunction("collation_like")
    @Description(Collator.LIKE)
    public static final class EscapedLike {
        private final Collator collator = new Collator();

        @SqlType(BOOLEAN)
        public boolean escapedLike(
                @SqlType(VARCHAR) Slice text,
                @SqlType(VARCHAR) Slice pattern,
                @SqlType(VARCHAR) Slice name,
                @SqlType(VARCHAR) Slice escape) {
            try {
                return collator.like(of(text), of(pattern), of(name), of(escape));
            } catch (RuntimeException failure) {
                throw Errors.ofFunction(failure);
            }
        }
    }
}
