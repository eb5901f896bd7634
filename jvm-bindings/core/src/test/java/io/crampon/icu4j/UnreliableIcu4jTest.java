package io.crampon.icu4j;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.icu.text.Collator;
import com.ibm.icu.text.RuleBasedCollator;
import com.ibm.icu.util.ULocale;
import io.crampon.Collation;
import io.crampon.CramponException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;

/** An ICU4J whose insides are not what Crampon expects must cost speed, never an answer. */
class UnreliableIcu4jTest {
    private static final RuleBasedCollator CZECH = (RuleBasedCollator) Collator.getInstance(new ULocale("cs"));

    private static Collation open(Weights weights) {
        // This loads the native library.
        Collation.forName("UTF8_BINARY");
        return Icu4jCollation.open("cs", new Icu4jReference(CZECH, weights));
    }

    private static void assertCzech(Collation collation) {
        assertEquals(1, collation.compare("chata".getBytes(UTF_8), "hrad".getBytes(UTF_8)));
        assertArrayEquals(CZECH.getCollationKey("Čech").toByteArray(), collation.sortKey("Čech".getBytes(UTF_8)));
        assertEquals(4, collation.pattern("c".getBytes(UTF_8)).indexOf("cha c".getBytes(UTF_8)));
    }

    @Test
    void unreadableDataLeavesEverythingToIcu4j() {
        Collation collation = open(Weights.NONE);
        assertCzech(collation);
        assertEquals(4, collation.leftovers());
    }

    @Test
    void weightsThatDoNotGiveIcu4jsKeysAreNotUsed() {
        // Each mapping that is described is checked. Traditional Spanish has a "ch" too, but sorts it before "d".
        ULocale spanish = ULocale.forLanguageTag("es-u-co-trad");
        Collation collation = open(Weights.of((RuleBasedCollator) Collator.getInstance(spanish)));
        assertCzech(collation);
        assertTrue(collation.leftovers() > 0);
    }

    @Test
    void aFailureReachesTheCallerAndLeavesTheCollationUsable() {
        OutOfMemoryError failure = new OutOfMemoryError("no room");
        AtomicBoolean fails = new AtomicBoolean(true);
        Weights real = Weights.of(CZECH);
        Collation collation = open(new Weights() {
            @Override
            public void describe(int codePoint, LongConsumer words) {
                if (fails.getAndSet(false)) {
                    throw failure;
                }
                real.describe(codePoint, words);
            }

            @Override
            public void describeNumber(LongConsumer words) {
                real.describeNumber(words);
            }
        });
        assertSame(
                failure,
                assertThrows(CramponException.Internal.class, () -> assertCzech(collation))
                        .getCause());
        assertCzech(collation);
        assertEquals(0, collation.leftovers());
    }
}
