package example;

import com.ibm.icu.text.CollationKey;
import com.ibm.icu.text.Collator;
import com.ibm.icu.util.ULocale;
import io.crampon.Collation;
import io.crampon.StringBatch;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Sorts names with Crampon and with ICU4J. Both start from Java strings and end with a sorted list. */
final class SortNames {
    private SortNames() {}

    static List<String> withCrampon(String collation, List<String> names) {
        int[] order = Collation.forName(collation).sort(StringBatch.of(names));
        return Arrays.stream(order).mapToObj(names::get).toList();
    }

    /** Making each key once is what ICU recommends for sorting. */
    static List<String> withIcu4j(Collator collator, List<String> names) {
        return names.stream()
                .map(collator::getCollationKey)
                .sorted()
                .map(CollationKey::getSourceString)
                .toList();
    }

    static void run(int count) throws Exception {
        List<String> few = List.of("Zoe", "Ärling", "adam", "Özdemir", "Olsen");
        System.out.println("In German:  " + withCrampon("de", few));
        System.out.println("In Swedish: " + withCrampon("sv", few));

        Random random = new Random(0);
        List<String> names =
                Stream.generate(() -> Names.next(random)).limit(count).toList();
        Collator german = Collator.getInstance(ULocale.GERMAN);
        if (!withCrampon("de", names).equals(withIcu4j(german, names))) {
            throw new AssertionError("the orders differ");
        }
        System.out.printf("Sort: %,d names in many languages are in ICU4J's order for German.%n", count);
        Race.run(() -> withCrampon("de", names), "ICU4J's collation keys", () -> withIcu4j(german, names));
    }
}
