package io.crampon.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.icu.util.ULocale;
import com.ibm.icu.util.VersionInfo;
import io.crampon.StringBatch;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.CollationAwareMurmur3Hash;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.CollationFactory;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.jdk.javaapi.CollectionConverters;

/** Host-matched keys, order, hashes and search must be Spark's. With CRAMPON_FULL set, on far more strings. */
class SparkAgreementTest {
    private static final List<String> BYTE_COLLATIONS =
            List.of("UTF8_BINARY", "UTF8_BINARY_RTRIM", "UTF8_LCASE", "UTF8_LCASE_RTRIM");
    private static final List<String> MODIFIERS = List.of("", "_CI", "_AI", "_CI_AI");
    private static final int SCALE = Judge.FULL ? 25 : 1;

    @AfterAll
    static void report() {
        System.out.printf(
                "ICU4J %s: %,d keys, %,d comparisons and %,d searches agree with Spark, which failed on %,d more%n",
                VersionInfo.ICU_VERSION,
                Judge.KEYS.sum(),
                Judge.ORDERS.sum(),
                Judge.SEARCHES.sum(),
                Judge.UNANSWERED.sum());
    }

    private static Stream<String> locales() {
        return Stream.of(CollationFactory.getICULocaleNames());
    }

    /** Each locale at each strength, or as a sample each at one, and some with trimming. */
    private static Stream<String> names() {
        Stream<String> modified = locales()
                .flatMap(locale -> MODIFIERS.stream()
                        .filter(modifier -> Judge.FULL || MODIFIERS.indexOf(modifier) == (locale.hashCode() & 3))
                        .map(modifier -> locale + modifier));
        Stream<String> others = Stream.of("UNICODE", "UNICODE_CI", "UNICODE_CI_AI_RTRIM", "cs_CI_RTRIM", "ja_CI_AI");
        return Stream.of(BYTE_COLLATIONS.stream(), others, modified)
                .flatMap(part -> part)
                .parallel();
    }

    private static boolean searches(String name) {
        return name.contains("_CI") || !name.contains("_AI");
    }

    @Test
    void randomStrings() {
        names().forEach(name -> {
            Judge judge = new Judge(name);
            Texts texts = new Texts(name.hashCode(), judge.tailored());
            int matches = 0;
            int rounds = SCALE * (name.startsWith("U") ? 1000 : 60);
            for (int round = 0; round < rounds; round++) {
                texts.changeAlphabet();
                for (int pairs = 0; pairs < 8; pairs++) {
                    byte[][] pair = texts.pair();
                    judge.checkOrder(pair[0], pair[1]);
                }
                for (int tries = 0; tries < 3 && searches(name); tries++) {
                    byte[] literal = texts.any(3);
                    byte[] text = tries == 0 ? texts.any(9) : Texts.join(texts.any(2), literal, texts.any(2));
                    matches += judge.checkSearch(text, literal) && literal.length > 0 ? 1 : 0;
                }
            }
            assertTrue(!searches(name) || matches > rounds / 4, name + " had only " + matches + " matches");
        });
    }

    @Test
    void realWords() {
        names().forEach(name -> {
            Judge judge = new Judge(name);
            List<String> words = Words.in(new ULocale(name.startsWith("U") ? "vi" : name.split("_[A-Z]{2}")[0]));
            Random random = new Random(name.hashCode());
            for (int at = 1; at < words.size(); at += Judge.FULL ? 1 : 8) {
                String word = words.get(at);
                byte[] text = word.getBytes(UTF_8);
                judge.checkOrder(words.get(at - 1).getBytes(UTF_8), text);
                judge.checkOrder(text, word.toUpperCase(Locale.ROOT).getBytes(UTF_8));
                int[] codePoints = word.codePoints().toArray();
                int start = random.nextInt(codePoints.length);
                String part = new String(codePoints, start, 1 + random.nextInt(codePoints.length - start));
                if (searches(name)) {
                    judge.checkSearch(text, part.getBytes(UTF_8));
                }
            }
        });
    }

    @Test
    void everyCodePoint() {
        Stream<String> names = Judge.FULL ? names() : Stream.of("UNICODE", "UTF8_LCASE");
        names.parallel().forEach(name -> {
            Judge judge = new Judge(name);
            // Beyond these planes, no locale or strength has rules of its own but for a few tags and selectors.
            int limit = Judge.FULL && name.startsWith("U") ? 0x110000 : Judge.FULL ? 0x34000 : 0x20000;
            byte[] previous = {};
            for (int codePoint = 0; codePoint < limit; codePoint = codePoint == 0xD7FF ? 0xE000 : codePoint + 1) {
                byte[] text = Character.toString(codePoint).getBytes(UTF_8);
                judge.checkOrder(previous, text);
                previous = text;
                if (name.startsWith("U")
                        && searches(name)
                        && (Judge.FULL || codePoint % 16 == 0)
                        && codePoint < 0x20000) {
                    judge.checkSearch(Texts.join("a".getBytes(UTF_8), text, "b".getBytes(UTF_8)), text);
                    judge.checkSearch(Texts.join("a".getBytes(UTF_8), text), "a".getBytes(UTF_8));
                }
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF8_BINARY", "UTF8_BINARY_RTRIM", "UTF8_LCASE", "UNICODE", "de_CI_AI_RTRIM", "ja_AI"})
    void hashesAreThoseOfSparksShuffle(String name) {
        Judge judge = new Judge(name);
        Texts texts = new Texts(7, List.of());
        StringBatch.Buffer batch = new StringBatch.Buffer();
        int[] expected = new int[2000];
        for (int row = 0; row < expected.length; row++) {
            texts.changeAlphabet();
            byte[] text = row % 50 == 0 ? null : texts.any(12);
            Expression value = new Literal(UTF8String.fromBytes(text), StringType.apply(name));
            expected[row] = (Integer) new CollationAwareMurmur3Hash(
                            CollectionConverters.asScala(List.of(value)).toSeq(), row)
                    .eval(null);
            if (text == null) {
                batch.addNull();
            } else {
                batch.add(text);
                assertEquals(expected[row], judge.ours.sparkHash(text, row));
            }
        }
        int[] hashes = IntStream.range(0, expected.length).toArray();
        judge.ours.sparkHashes(batch, hashes);
        assertArrayEquals(expected, hashes);
    }

    @Test
    void aReorderedMarkCanCompleteAContractionOfSeveralLetters() {
        new Judge("bo_AI").checkOrder("མདེ".getBytes(UTF_8), "མད\u0308\u0f74ད".getBytes(UTF_8));
    }

    @Test
    void longStrings() {
        for (String name : List.of("UNICODE", "UNICODE_CI", "fr_CAN", "UTF8_LCASE")) {
            Judge judge = new Judge(name);
            for (int length : new int[] {200, 1333, 1334, 3999, 4000, 4001, 9000}) {
                byte[] text = "aÉ".repeat(length).substring(length).getBytes(UTF_8);
                judge.checkOrder(text, Texts.join(text, new byte[] {1}));
                judge.checkOrder(
                        "ﷺ".repeat(length / 3).getBytes(UTF_8),
                        "x".repeat(length).getBytes(UTF_8));
                assertTrue(judge.checkSearch(Texts.join(text, "xy".getBytes(UTF_8)), "xy".getBytes(UTF_8)));
            }
        }
    }
}
