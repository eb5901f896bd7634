package io.crampon.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** Seeded strings from a small, changing alphabet, so that contractions, ties and matches are frequent. */
final class Texts {
    private static final List<List<String>> ALPHABETS = alphabets();
    private static final String[] INVALID = {"80", "c3", "e4b8", "eda080", "f09f98", "c0af", "c1", "f4908080", "ff"};

    private final Random random;
    private final List<String> own;
    private List<String> alphabet;

    /** {@code own} holds the letters and contractions that the locale under test has rules for. */
    Texts(long seed, List<String> own) {
        this.random = new Random(seed);
        this.own = own;
        changeAlphabet();
    }

    void changeAlphabet() {
        List<String> all = new ArrayList<>(pick(ALPHABETS));
        if (random.nextInt(3) == 0) {
            all.addAll(pick(ALPHABETS));
        }
        Collections.shuffle(all, random);
        alphabet = new ArrayList<>(all.subList(0, Math.min(all.size(), 3 + random.nextInt(20))));
        if (!own.isEmpty() && random.nextBoolean()) {
            alphabet.subList(3, alphabet.size()).clear();
            int first = random.nextInt(own.size());
            for (String rule : own.subList(first, Math.min(own.size(), first + 4))) {
                alphabet.add(rule);
                rule.codePoints().forEach(codePoint -> alphabet.add(Character.toString(codePoint)));
            }
        }
        if (random.nextInt(8) == 0) {
            int codePoint = random.nextInt(random.nextBoolean() ? 0x3400 : 0x20000);
            alphabet.add(Character.getType(codePoint) == Character.SURROGATE ? " " : Character.toString(codePoint));
        }
    }

    byte[] any(int longest) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (int count = random.nextInt(longest + 1); count > 0; count--) {
            boolean invalid = random.nextInt(60) == 0;
            text.writeBytes(
                    invalid
                            ? HexFormat.of().parseHex(pick(List.of(INVALID)))
                            : pick(alphabet).getBytes(UTF_8));
        }
        return text.toByteArray();
    }

    /** Two strings that differ only somewhere in the middle. */
    byte[][] pair() {
        byte[] before = any(random.nextInt(40) == 0 ? 250 : 4);
        byte[] after = any(3);
        return new byte[][] {join(before, any(3), after), join(before, any(3), after)};
    }

    static byte[] join(byte[]... parts) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(text::writeBytes);
        return text.toByteArray();
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<List<String>> alphabets() {
        try (InputStream file = Texts.class.getResourceAsStream("/alphabets.txt")) {
            return new String(file.readAllBytes(), UTF_8)
                    .lines()
                    .skip(1)
                    .map(line ->
                            Arrays.stream(line.split(" ")).map(Texts::letter).toList())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String letter(String word) {
        return word.startsWith("U+") ? Character.toString(Integer.parseInt(word.substring(2), 16)) : word;
    }
}
