package io.crampon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.crampon.icu4j.Icu4jCollation;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The forms of each operation agree with each other. The conformance module holds their answers against Spark's. */
class CollationTest {
    private static final List<String> NAMES = Arrays.asList("Zola", "Äpfel", "apfel", null, "Bach");

    static Stream<Collation> german() {
        return Stream.of(Collation.forName("de_CI_AI"), Icu4jCollation.forName("de_CI_AI"));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    @ParameterizedTest
    @MethodSource("german")
    void wholeArraysPartsAndAddressesAgree(Collation collation) {
        SearchPattern pattern = collation.pattern(bytes("SS"));
        LikePattern like = collation.like(bytes("m%e"), -1);
        for (String word : List.of("", "Maße", "ßa", "aß", "Maße".repeat(2000), "ﷺ".repeat(1000))) {
            byte[] text = bytes(word);
            byte[] within = bytes("zz" + word + "ss");
            ByteBuffer memory = ByteBuffer.allocateDirect(within.length).put(within);
            long address = Scratch.addressOf(memory) + 2;
            int length = text.length;

            assertEquals(0, collation.compare(text, 0, length, within, 2, length));
            assertEquals(-1, collation.compare(within, 2, length, within, 2, length + 1));
            assertEquals(1, collation.compare(address, length + 1, address, length));
            assertTrue(collation.equal(address, length, address, length) && collation.equal(text, text.clone()));
            assertArrayEquals(collation.sortKey(text), collation.sortKey(within, 2, length));
            assertArrayEquals(collation.sortKey(text), collation.sortKey(address, length));
            long prefix =
                    ByteBuffer.wrap(Arrays.copyOf(collation.sortKey(text), 8)).getLong();
            allEqual(
                    prefix,
                    collation.sortPrefix(text),
                    collation.sortPrefix(within, 2, length),
                    collation.sortPrefix(address, length));
            allEqual(collation.hash(text), collation.hash(within, 2, length), collation.hash(address, length));
            allEqual(
                    collation.sparkHash(text, 7),
                    collation.sparkHash(within, 2, length, 7),
                    collation.sparkHash(address, length, 7));
            allEqual(
                    word.indexOf('ß'),
                    pattern.indexOf(text),
                    pattern.indexOf(within, 2, length),
                    pattern.indexOf(address, length));
            allEqual(
                    word.contains("ß"),
                    collation.contains(text, bytes("SS")),
                    pattern.contains(text),
                    pattern.contains(within, 2, length),
                    pattern.contains(address, length));
            allEqual(
                    word.startsWith("ß"),
                    pattern.startsWith(text),
                    pattern.startsWith(within, 2, length),
                    pattern.startsWith(address, length));
            allEqual(
                    word.endsWith("ß"),
                    pattern.endsWith(text),
                    pattern.endsWith(within, 2, length),
                    pattern.endsWith(address, length));
            allEqual(
                    word.startsWith("M"),
                    like.matches(text),
                    like.matches(within, 2, length),
                    like.matches(address, length));
            Reference.reachabilityFence(memory);
        }
    }

    private static void allEqual(Object expected, Object... answers) {
        Stream.of(answers).forEach(answer -> assertEquals(expected, answer));
    }

    @ParameterizedTest
    @MethodSource("german")
    void batches(Collation collation) {
        StringBatch names = StringBatch.of(NAMES);
        assertArrayEquals(new int[] {3, 1, 2, 4, 0}, collation.sort(names));
        assertArrayEquals(new int[] {0, 1, 1, 2, 3}, collation.groupIds(names));
        StringBatch others = StringBatch.of(Arrays.asList(null, "APFEL", "b", null, "a"));
        assertArrayEquals(new byte[] {1, 0, -1, 0, 1}, collation.compare(names, others));
        assertArrayEquals(
                collation.sortKey(bytes("Bach")), collation.sortKeys(names).get(4));
        assertArrayEquals(new byte[0], collation.sortKeys(names).get(3));
        assertEquals(collation.hash(bytes("Zola")), collation.hashes(names)[0]);
        assertEquals(collation.sortPrefix(bytes("Zola")), collation.sortPrefixes(names)[0]);

        SearchPattern pattern = collation.pattern(bytes("A"));
        assertArrayEquals(new boolean[] {true, true, true, false, true}, pattern.contains(names));
        assertArrayEquals(new boolean[] {false, true, true, false, false}, pattern.startsWith(names));
        assertArrayEquals(new boolean[] {true, false, false, false, false}, pattern.endsWith(names));
        assertArrayEquals(new int[] {3, 0, 0, -1, 1}, pattern.indexOf(names));
        assertArrayEquals(
                new boolean[] {true, false, false, false, true},
                collation.like(bytes("____"), -1).matches(names));
    }

    @Test
    void aBufferGrowsAndIsReused() {
        StringBatch.Buffer buffer = new StringBatch.Buffer();
        for (int nullEvery : new int[] {3, 7, 5000}) {
            buffer.clear();
            List<Integer> expected = new ArrayList<>();
            for (int row = 1; row <= 3000; row++) {
                boolean isNull = row % nullEvery == 0;
                expected.add(isNull ? 0 : Integer.toString(row).length());
                assertSame(buffer, isNull ? buffer.addNull() : buffer.add(bytes(Integer.toString(row))));
            }
            SortKeys keys = Collation.forName("UTF8_BINARY").sortKeys(buffer);
            assertEquals(
                    expected,
                    IntStream.range(0, keys.size())
                            .mapToObj(row -> keys.get(row).length)
                            .toList());
        }
    }

    @Test
    void viewsOfTheCallersMemory() {
        Collation collation = Collation.forName("de_CI_AI");
        // One block holds the offsets, the bytes, the format "u", the list of buffers, and Arrow's two structs.
        ByteBuffer memory = ByteBuffer.allocateDirect(512).order(ByteOrder.nativeOrder());
        long start = Scratch.addressOf(memory);
        memory.putInt(0).putInt(1).putInt(3).putInt(4).put(bytes("cäbu"));
        memory.putLong(40, start).putLong(48, start + 16);
        long release = start;
        memory.putLong(64, 3).putLong(88, 3).putLong(104, start + 32).putLong(128, release);
        memory.putLong(256, start + 20).putLong(312, release);

        StringBatch view = StringBatch.view(3, start, start + 16, 4, 0);
        assertArrayEquals(new int[] {1, 2, 0}, collation.sort(view));
        StringBatch arrow = StringBatch.viewArrow(start + 64, start + 256);
        assertEquals(3, arrow.size());
        assertArrayEquals(new byte[3], collation.compare(view, arrow));
        refused("there are 3 bytes", () -> collation.sort(StringBatch.view(3, start, start + 16, 3, 0)));
        Reference.reachabilityFence(memory);
    }

    @ParameterizedTest
    @MethodSource("german")
    void wrongArgumentsAreExplained(Collation collation) {
        assertEquals(
                "right",
                assertThrows(NullPointerException.class, () -> collation.compare(bytes("a"), null))
                        .getMessage());
        assertEquals(
                "strings",
                assertThrows(NullPointerException.class, () -> collation.sort(null))
                        .getMessage());
        assertThrows(IndexOutOfBoundsException.class, () -> collation.sortKey(bytes("a"), 1, 1));
        refused("text", () -> collation.hash(0L, 1));
        refused("offsets", () -> StringBatch.view(1, 2, 8, 8, 0));
        refused("5 rows, but right has 0", () -> collation.compare(StringBatch.of(NAMES), new StringBatch.Buffer()));
        refused("1 seeds for 5 rows", () -> collation.sparkHashes(StringBatch.of(NAMES), new int[1]));
    }

    @Test
    void names() {
        assertSame(Icu4jCollation.forName("DE_ai_ci"), Icu4jCollation.forName("de_CI_AI"));
        assertEquals("ICU4J 77.1", Icu4jCollation.forName("se").version());
        assertThrows(NullPointerException.class, () -> Collation.forName(null));
        refused("did you mean 'UNICODE'?", () -> Collation.forName("UNICOD"));
        refused("did you mean 'en_USA'?", () -> Icu4jCollation.forName("en_US"));
        refused("no collation type 'phonebook'", () -> Icu4jCollation.forName("en-u-co-phonebk"));
        refused("colReorder", () -> Icu4jCollation.forName("en-u-kr-nonsense"));
        assertThrows(CramponException.Unsupported.class, () -> Collation.forName("se"));
        assertThrows(
                CramponException.Unsupported.class,
                () -> Collation.forName("de_AI").pattern(bytes("a")));
    }

    private static void refused(String mention, Executable call) {
        String message =
                assertThrows(CramponException.InvalidArgument.class, call).getMessage();
        assertTrue(message.contains(mention), message);
    }
}
