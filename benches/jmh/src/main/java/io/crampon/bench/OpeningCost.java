package io.crampon.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.icu.text.Collator;
import com.ibm.icu.util.ULocale;
import io.crampon.Collation;
import io.crampon.icu4j.Icu4jCollation;

/** Prints the milliseconds to open host-matched collations and make a first key, in a JVM that has ICU4J loaded. */
public final class OpeningCost {
    private OpeningCost() {}

    public static void main(String[] arguments) {
        // What Spark has done before any query, and the loading of the native library.
        for (ULocale locale : Collator.getAvailableULocales()) {
            locale.getISO3Country();
        }
        Collator.getInstance(ULocale.ROOT).getCollationKey("a");
        Collation.forName("UTF8_BINARY");
        for (String name : arguments) {
            long start = System.nanoTime();
            Icu4jCollation.forName(name).sortKey("Müller 北京".getBytes(UTF_8));
            System.out.println(name + " " + (System.nanoTime() - start) / 1e6);
        }
    }
}
