package io.crampon.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Every random choice for one table, so that its seed repeats it. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        // Random's first values are alike for neighbouring seeds.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    long positiveLong() {
        return random.nextLong(1, Long.MAX_VALUE);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @SafeVarargs
    final <T> T of(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** From one to {@code most} of the choices, in any order. None if there are none. */
    <T> List<T> some(List<T> choices, int most) {
        List<T> shuffled = new ArrayList<>(choices);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, Math.min(shuffled.size(), between(1, most)));
    }
}
