package io.crampon.icu4j;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.text.Collator;
import com.ibm.icu.text.RuleBasedCollator;
import com.ibm.icu.util.ULocale;
import com.ibm.icu.util.VersionInfo;
import io.crampon.Collation;
import io.crampon.CramponException;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/**
 * Collations that match the ICU4J on the class path, and so Spark's own: their sort keys are that ICU4J's, byte for
 * byte. The native weight table is filled from it, and it answers the few strings that the table cannot.
 */
public final class Icu4jCollation {
    /** No code point from here on has a lowercase form. */
    private static final int CASED_LIMIT = 0x20000;

    private static final String VERSION =
            "ICU4J " + VersionInfo.ICU_VERSION.getMajor() + "." + VersionInfo.ICU_VERSION.getMinor();
    private static final String LOCALES = locales();
    private static final Map<String, Collation> BY_SPELLING = new ConcurrentHashMap<>();
    private static final Map<String, Collation> BY_NAME = new ConcurrentHashMap<>();

    private Icu4jCollation() {}

    /**
     * Opens a collation. It takes the names that {@link Collation#forName} does, for every locale of this ICU4J.
     *
     * @throws CramponException.InvalidArgument if there is no such collation
     */
    public static Collation forName(String name) {
        return BY_SPELLING.computeIfAbsent(Objects.requireNonNull(name, "name"), spelling -> {
            // This loads the native library.
            Collation.forName("UTF8_BINARY");
            String[] parsed = nativeParse(spelling, LOCALES).split(" ");
            return BY_NAME.computeIfAbsent(parsed[0], canonical -> open(spelling, parsed[1]));
        });
    }

    private static Collation open(String name, String family) {
        if (family.equals("binary") || family.equals("lowercase")) {
            return wrap(nativeOpen(
                    name, LOCALES, VERSION, family.equals("binary") ? new long[0] : lowercaseMappings(), null));
        }
        RuleBasedCollator collator = collator(name, family);
        return open(name, new Icu4jReference(collator, Weights.of(collator)));
    }

    static Collation open(String name, Icu4jReference reference) {
        return wrap(nativeOpen(name, LOCALES, VERSION, reference.settings(), reference));
    }

    /** Spark's name and the tag of each locale. */
    private static String locales() {
        StringJoiner all = new StringJoiner(" ");
        for (ULocale locale : Collator.getAvailableULocales()) {
            if (locale.getVariant().isEmpty()) {
                StringJoiner name = new StringJoiner("_");
                for (String part : List.of(locale.getLanguage(), locale.getScript(), locale.getISO3Country())) {
                    if (!part.isEmpty()) {
                        name.add(part);
                    }
                }
                all.add(name + "=" + locale.toLanguageTag());
            }
        }
        return all.toString();
    }

    private static RuleBasedCollator collator(String name, String tag) {
        try {
            ULocale locale = ULocale.forLanguageTag(tag);
            // ICU4J would fall back to the locale's default type in silence.
            String type = locale.getKeywordValue("collation");
            if (type != null
                    && !List.of(Collator.getKeywordValuesForLocale("collation", locale, false))
                            .contains(type)) {
                throw new IllegalArgumentException("ICU4J has no collation type '" + type + "' for this locale");
            }
            return (RuleBasedCollator) Collator.getInstance(locale).freeze();
        } catch (IllegalArgumentException | UnsupportedOperationException | ClassCastException e) {
            throw new CramponException.InvalidArgument("unknown collation '" + name + "': " + e.getMessage(), e);
        }
    }

    private static long[] lowercaseMappings() {
        LongStream.Builder pairs = LongStream.builder();
        for (int codePoint = 0; codePoint < CASED_LIMIT; codePoint++) {
            int lower = UCharacter.toLowerCase(codePoint);
            if (lower != codePoint) {
                pairs.add(codePoint).add(lower);
            }
        }
        return pairs.build().toArray();
    }

    /** The constructor takes a raw address, so it stays out of the public API. */
    private static Collation wrap(long handle) {
        try {
            Constructor<Collation> constructor = Collation.class.getDeclaredConstructor(long.class);
            constructor.setAccessible(true);
            return constructor.newInstance(handle);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot construct a collation", e);
        }
    }

    private static native String nativeParse(String name, String locales);

    private static native long nativeOpen(
            String name, String locales, String version, long[] data, Icu4jReference reference);
}
