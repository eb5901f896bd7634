package io.crampon.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.icu.text.Collator;
import com.ibm.icu.text.RuleBasedCollator;
import com.ibm.icu.util.ULocale;
import com.ibm.icu.util.VersionInfo;
import io.crampon.Collation;
import io.crampon.CramponException;
import io.crampon.StringBatch;
import io.crampon.icu4j.Icu4jCollation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How much of real text the table answers, and how far the built-in data is from ICU4J's. */
class RealWordsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"en", "de", "fr", "cs", "da", "pl", "tr", "vi", "el", "ru", "ar", "hi", "th", "zh", "ja", "ko"})
    void almostAllStayOnTheNativePath(String language) {
        List<String> words = Words.in(new ULocale(language));
        for (Collation collation : List.of(Icu4jCollation.forName(language), Collation.forName(language))) {
            long before = collation.leftovers();
            collation.sortKeys(StringBatch.of(words));
            long leftovers = collation.leftovers() - before;
            System.out.printf("%s: %d of %d words left to the reference%n", collation, leftovers, words.size());
            assertTrue(words.size() > 500 && leftovers * 100 <= words.size(), collation + ": " + leftovers);
        }
    }

    @Test
    void theBuiltInDataSortsNoLocaleAsRootInSilence() {
        Map<String, String> differences = new TreeMap<>();
        List<String> refused = new ArrayList<>();
        long pairs = 0;
        for (ULocale locale : Collator.getAvailableULocales()) {
            String tag = locale.toLanguageTag();
            Collation builtIn;
            try {
                builtIn = Collation.forName(tag);
            } catch (CramponException.Unsupported e) {
                refused.add(tag);
                continue;
            }
            RuleBasedCollator icu4j = (RuleBasedCollator) Collator.getInstance(locale);
            List<String> letters = new ArrayList<>(List.of("a", "z", "A", "α", "я"));
            icu4j.getTailoredSet().forEach(letters::add);
            List<String> words = Words.in(locale);
            letters.addAll(words);
            assertTrue(
                    sortsAsRoot(Icu4jCollation.forName(tag), Icu4jCollation.forName("UNICODE"), letters)
                            || !sortsAsRoot(builtIn, Collation.forName("UNICODE"), letters),
                    tag + " has an order of its own in ICU4J, but not in the built-in data");

            int different = disagreements(Icu4jCollation.forName(tag), builtIn, words);
            pairs += Math.max(0, words.size() - 1);
            if (different > 0) {
                differences.put(tag, different + "/" + (words.size() - 1));
            }
        }
        System.out.printf(
                "Of %,d neighbouring words in ICU4J %s's order, the built-in data swaps: %s%n",
                pairs, VersionInfo.ICU_VERSION, differences);
        assertEquals(List.of("bo", "haw", "kl", "lkt", "ln", "se", "smn", "yi"), refused);
    }

    private static boolean sortsAsRoot(Collation collation, Collation root, List<String> texts) {
        StringBatch batch = StringBatch.of(texts);
        return Arrays.equals(collation.sort(batch), root.sort(batch));
    }

    private static int disagreements(Collation expected, Collation actual, List<String> words) {
        int[] order = expected.sort(StringBatch.of(words));
        int count = 0;
        for (int at = 1; at < order.length; at++) {
            byte[] left = words.get(order[at - 1]).getBytes(UTF_8);
            byte[] right = words.get(order[at]).getBytes(UTF_8);
            count += expected.compare(left, right) == actual.compare(left, right) ? 0 : 1;
        }
        return count;
    }
}
