package io.crampon.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.icu.text.Collator;
import com.ibm.icu.util.ULocale;
import io.crampon.Collation;
import io.crampon.icu4j.Icu4jCollation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

/** The options that Spark has no name for, against ICU4J itself. */
class Icu4jOptionsTest {
    @Test
    void tagsGiveIcu4jsKeys() {
        List<String> tags = new ArrayList<>(List.of(("de-u-co-phonebk es-u-co-trad zh-u-co-stroke ko-u-co-search "
                        + "und-u-co-emoji-kn und-u-co-search und-u-co-eor en-US-u-va-posix en-u-kr-grek-cyrl-digit "
                        + "en-u-kr-hani-zzzz-punct-ka-shifted-ks-level4 vi-u-kk-false de-CH")
                .split(" ")));
        for (String language : List.of("und", "ja", "da")) {
            for (String strength : List.of("level1", "level2", "level3", "level4", "identic")) {
                for (String option : "ka-shifted kb kc kc-kf-upper kf-upper kf-lower kk kn".split(" ")) {
                    tags.add(language + "-u-" + option + "-ks-" + strength);
                }
            }
        }
        tags.parallelStream().forEach(Icu4jOptionsTest::check);
    }

    private static void check(String tag) {
        Collator icu4j = Collator.getInstance(ULocale.forLanguageTag(tag));
        Collation ours = Icu4jCollation.forName(tag);
        Texts texts = new Texts(tag.hashCode(), List.of());
        for (int round = 0; round < (Judge.FULL ? 20_000 : 400); round++) {
            if (round % 8 == 0) {
                texts.changeAlphabet();
            }
            byte[][] pair = texts.pair();
            byte[][] keys = Arrays.stream(pair)
                    .map(text -> icu4j.getCollationKey(
                                    UTF8String.fromBytes(text).toValidString())
                            .toByteArray())
                    .toArray(byte[][]::new);
            String what = tag + " "
                    + Arrays.stream(pair).map(HexFormat.of()::formatHex).toList();
            assertEquals(
                    Integer.signum(Arrays.compareUnsigned(keys[0], keys[1])), ours.compare(pair[0], pair[1]), what);
            assertArrayEquals(keys[0], ours.sortKey(pair[0]), what);
        }
    }

    @Test
    void keysOverruleIcu4jsComparator() {
        for (String[] pair : new String[][] {{"Größe", "Große"}, {"dàß", "Daß"}}) {
            assertEquals(
                    1, Icu4jCollation.forName("UNICODE").compare(pair[0].getBytes(UTF_8), pair[1].getBytes(UTF_8)));
        }
    }
}
