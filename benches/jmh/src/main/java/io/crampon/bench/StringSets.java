package io.crampon.bench;

import com.ibm.icu.util.ULocale;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The benchmarks' strings: seeded combinations of ICU's names for languages and countries. */
public final class StringSets {
    /** The strings on each side of a comparison: too many for a branch predictor to learn. */
    static final int ROWS = 16_384;

    private StringSets() {}

    /** Writes each set to the folder that is named, for the native benchmarks. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        for (String set : List.of("ascii", "latin", "cyrillic", "cjk", "url")) {
            Files.write(folder.resolve(set + ".txt"), make(set, 2 * ROWS));
        }
    }

    static List<String> make(String set, int count) {
        Random random = new Random(20_240_229);
        List<List<String>> languages = switch (set) {
            case "ascii", "url" -> words("[A-Za-z]{3,}", "en", "nl", "id", "sw");
            case "latin" -> words("(?=.*[^A-Za-z])\\p{IsLatin}{3,}", "fr", "de", "cs", "pl", "pt", "hu");
            case "cyrillic" -> words("\\p{IsCyrillic}{3,}", "ru", "uk", "bg");
            case "cjk" -> words("[\\p{IsHan}\\p{IsKatakana}\\p{IsHangul}ー]{2,5}", "zh", "zh_Hant", "ja", "ko");
            default -> throw new IllegalArgumentException("no string set '" + set + "'");
        };
        List<String> strings = new ArrayList<>();
        while (strings.size() < count) {
            List<String> words = languages.get(random.nextInt(languages.size()));
            String[] picked = Stream.generate(() -> words.get(random.nextInt(words.size())))
                    .limit(3)
                    .toArray(String[]::new);
            strings.add(
                    switch (set) {
                        case "url" -> url(picked, random);
                        case "cjk" -> picked[0] + picked[1];
                        default -> capitalize(picked[0]) + " " + capitalize(picked[1]);
                    });
        }
        return strings;
    }

    private static String url(String[] words, Random random) {
        String section = List.of("products", "articles", "accounts").get(random.nextInt(3));
        return "https://www.example.com/catalog/%s/%s/%s-%s?id=%d"
                .formatted(section, words[0], words[1], words[2], random.nextInt(1_000_000))
                .toLowerCase(Locale.ROOT);
    }

    private static String capitalize(String word) {
        return word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1);
    }

    private static List<List<String>> words(String shape, String... languages) {
        return Stream.of(languages)
                .map(ULocale::new)
                .map(locale -> {
                    Set<String> words = new TreeSet<>();
                    for (String language : ULocale.getISOLanguages()) {
                        words.addAll(List.of(
                                ULocale.getDisplayLanguage(language, locale).split(" ")));
                    }
                    for (String country : ULocale.getISOCountries()) {
                        words.addAll(List.of(ULocale.getDisplayCountry("und_" + country, locale)
                                .split(" ")));
                    }
                    return words.stream().filter(word -> word.matches(shape)).toList();
                })
                .toList();
    }
}
