package io.crampon.icu4j;

import java.text.CharacterIterator;
import java.text.StringCharacterIterator;

/**
 * A text that throws once a search keeps stepping back to one place. ICU4J's backward search circles for ever on some
 * Tibetan text with U+FFFF, and heeds no interrupt.
 */
final class WatchedText implements CharacterIterator {
    /** A search that ends steps back over a character a few times for each place that it tries. */
    private static final long MOST_VISITS_PER_PLACE = 64;

    private static final long SPARE_VISITS = 10_000;

    private final CharacterIterator text;

    /** Shared with every clone. */
    private final int[] visits;

    WatchedText(String text) {
        this(new StringCharacterIterator(text), new int[text.length() + 1]);
    }

    private WatchedText(CharacterIterator text, int[] visits) {
        this.text = text;
        this.visits = visits;
    }

    @Override
    public char previous() {
        long most = Math.min(SPARE_VISITS + MOST_VISITS_PER_PLACE * visits.length, Integer.MAX_VALUE - 1);
        if (++visits[text.getIndex()] > most) {
            throw new IllegalStateException("ICU4J's search does not end on this text");
        }
        return text.previous();
    }

    @Override
    public char first() {
        return text.first();
    }

    @Override
    public char last() {
        return text.last();
    }

    @Override
    public char current() {
        return text.current();
    }

    @Override
    public char next() {
        return text.next();
    }

    @Override
    public char setIndex(int position) {
        return text.setIndex(position);
    }

    @Override
    public int getBeginIndex() {
        return text.getBeginIndex();
    }

    @Override
    public int getEndIndex() {
        return text.getEndIndex();
    }

    @Override
    public int getIndex() {
        return text.getIndex();
    }

    @Override
    public Object clone() {
        return new WatchedText((CharacterIterator) text.clone(), visits);
    }
}
