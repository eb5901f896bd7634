package example;

import java.util.List;
import java.util.Random;

/** Made-up names in several languages. */
final class Names {
    private static final List<List<String>> LANGUAGES = List.of(
            List.of("Adam", "Zoe", "smith", "O'Brien", "de Vries", "Young", "Baker", "Mary-Ann", "Hill", "King"),
            List.of("Änne", "Jürgen", "Müller", "Mueller", "Özdemir", "Zöllner", "Björn", "Åsa", "Søren", "Ärling"),
            List.of("Émile", "Zoé", "François", "Núñez", "João", "Côté", "Inés", "d'Aubigné", "Hélène", "Álvaro"),
            List.of("Łukasz", "Šimon", "Dvořák", "Żak", "Çelik", "Nguyễn", "Trần", "Kovács", "Čapek", "İpek"),
            List.of("Анна", "Ёлкин", "Егоров", "Юлия", "Иванов", "Йордан", "Олег", "Щукин", "Борис", "Яна"),
            List.of("Αλέξης", "Ελένη", "Νίκος", "Σοφία", "Ζωή", "Μαρία", "Άννα", "Πέτρος", "Ηλίας", "Δάφνη"),
            List.of("さくら", "たなか", "ケン", "すずき", "ゆき", "김", "민준", "서연", "박", "지우"));

    private Names() {}

    static String next(Random random) {
        List<String> words = LANGUAGES.get(random.nextInt(LANGUAGES.size()));
        return String.join(
                " ", random.ints(4, 0, words.size()).mapToObj(words::get).toList());
    }
}
