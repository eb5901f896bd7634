package io.crampon.differential;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts what the comparisons have exercised, so that a generator that has gone quiet fails the test. */
final class Coverage {
    private final Map<String, Long> counts = new TreeMap<>();

    synchronized void add(String feature, long count) {
        counts.merge(feature, count, Long::sum);
    }

    void add(String feature) {
        add(feature, 1);
    }

    synchronized List<String> missing(List<String> features) {
        return features.stream()
                .filter(feature -> counts.getOrDefault(feature, 0L) == 0)
                .toList();
    }

    @Override
    public synchronized String toString() {
        StringBuilder lines = new StringBuilder();
        counts.forEach((feature, count) -> lines.append(String.format("%,14d  %s%n", count, feature)));
        return lines.toString();
    }
}
