package io.crampon.icu4j;

import com.ibm.icu.text.RuleBasedCollator;
import java.lang.System.Logger.Level;
import java.util.function.LongConsumer;

/** The collation elements of one ICU4J collator, in the layout that {@link Icu4jReference} states. */
interface Weights {
    /** Leaves every character to ICU4J: as slow as it is, and as right. */
    Weights NONE = new Weights() {
        @Override
        public void describe(int codePoint, LongConsumer words) {
            for (long word : new long[] {1, 0, -1, -1, 0, 0}) {
                words.accept(word);
            }
        }

        @Override
        public void describeNumber(LongConsumer words) {
            words.accept(-1);
        }
    };

    /** Reads the collator's data, which ICU4J's public API shows only in part. */
    static Weights of(RuleBasedCollator collator) {
        try {
            Weights weights = new InternalWeights(collator);
            weights.describe('a', word -> {});
            return weights;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            System.getLogger(Icu4jCollation.class.getName())
                    .log(Level.WARNING, "Cannot read ICU4J's collation data, so it will answer every string itself", e);
            return NONE;
        }
    }

    /**
     * Whether the code point can continue a contraction, whether a mark after it needs ICU4J, its value as a digit, its
     * elements, its contractions and its prefixes. A rule is a list of code points and a list of elements.
     */
    void describe(int codePoint, LongConsumer words);

    /** With numeric ordering, the elements of a number; otherwise none. */
    void describeNumber(LongConsumer words);
}
