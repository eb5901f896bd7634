package io.crampon.icu4j;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UCharacter.GraphemeClusterBreak;
import com.ibm.icu.lang.UProperty;
import com.ibm.icu.text.Collator;
import com.ibm.icu.text.RuleBasedCollator;
import com.ibm.icu.text.StringSearch;
import java.nio.charset.StandardCharsets;
import java.util.stream.LongStream;

/**
 * What native code calls to fill its weight table and to answer leftovers. Strings arrive as valid UTF-8. Descriptions
 * leave as numbers in a fixed order: a flag is 0 or 1, a list starts with its length, and -1 stands for none.
 */
final class Icu4jReference {
    // The parts that a character can have in a grapheme cluster.
    private static final int PLAIN = 0;
    private static final int EXTEND = 1;
    private static final int LINKER = 2;
    private static final int CONTROL = 3;
    private static final int COMPLEX = 4;

    private static final int VIRAMA_CLASS = 9;

    private final RuleBasedCollator collator;
    private final Weights weights;

    Icu4jReference(RuleBasedCollator collator, Weights weights) {
        this.collator = collator;
        this.weights = weights;
    }

    /** Strength, case level, case first, backward accents, variable top, normalization, and the element of a number. */
    long[] settings() {
        LongStream.Builder words = LongStream.builder()
                .add(Math.min(collator.getStrength(), Collator.QUATERNARY + 1))
                .add(collator.isCaseLevel() ? 1 : 0)
                .add(collator.isUpperCaseFirst() ? 2 : collator.isLowerCaseFirst() ? 1 : 0)
                .add(collator.isFrenchCollation() ? 1 : 0)
                .add(collator.isAlternateHandlingShifted() ? Integer.toUnsignedLong(collator.getVariableTop()) : -1)
                .add(collator.getDecomposition() == Collator.NO_DECOMPOSITION ? 0 : 1);
        weights.describeNumber(words);
        return words.build().toArray();
    }

    /** For each code point: its lead and trail combining class, its part in a cluster, then its {@link Weights}. */
    long[] describe(int first, int count) {
        LongStream.Builder words = LongStream.builder();
        for (int codePoint = first; codePoint < first + count; codePoint++) {
            words.add(UCharacter.getIntPropertyValue(codePoint, UProperty.LEAD_CANONICAL_COMBINING_CLASS))
                    .add(UCharacter.getIntPropertyValue(codePoint, UProperty.TRAIL_CANONICAL_COMBINING_CLASS))
                    .add(cluster(codePoint));
            weights.describe(codePoint, words);
        }
        return words.build().toArray();
    }

    byte[] sortKey(byte[] text) {
        return collator.getCollationKey(new String(text, StandardCharsets.UTF_8))
                .toByteArray();
    }

    /** The start and end in code points of the first match, or of the last if it ends the text; -1 if there is none. */
    long find(byte[] textBytes, byte[] pattern, boolean atEnd) {
        String text = new String(textBytes, StandardCharsets.UTF_8);
        StringSearch search =
                new StringSearch(new String(pattern, StandardCharsets.UTF_8), new WatchedText(text), collator);
        int start = atEnd ? search.last() : search.first();
        int end = start + search.getMatchLength();
        if (start == StringSearch.DONE || (atEnd && end != text.length())) {
            return -1;
        }
        return (long) text.codePointCount(0, start) << 32 | text.codePointCount(0, Math.max(start, end));
    }

    private static int cluster(int codePoint) {
        // An ICU4J from before this property gives 0 for it, and links with viramas alone.
        boolean links = UCharacter.getCombiningClass(codePoint) == VIRAMA_CLASS || isConjunctLinker(codePoint);
        return switch (UCharacter.getIntPropertyValue(codePoint, UProperty.GRAPHEME_CLUSTER_BREAK)) {
            case GraphemeClusterBreak.ZWJ -> LINKER;
            case GraphemeClusterBreak.EXTEND, GraphemeClusterBreak.SPACING_MARK -> links ? LINKER : EXTEND;
            case GraphemeClusterBreak.OTHER, GraphemeClusterBreak.LV, GraphemeClusterBreak.LVT ->
                links ? COMPLEX : PLAIN;
            case GraphemeClusterBreak.CONTROL, GraphemeClusterBreak.LF -> CONTROL;
            default -> COMPLEX;
        };
    }

    private static boolean isConjunctLinker(int codePoint) {
        int linker = 3;
        return UCharacter.getIntPropertyValue(codePoint, UProperty.INDIC_CONJUNCT_BREAK) == linker;
    }
}
