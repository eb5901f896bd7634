package example;

import java.util.Arrays;
import java.util.concurrent.Callable;

/** Times two ways to the same answer in turns, and prints their medians after a warm-up. */
final class Race {
    private static final int WARM_UPS = 3;
    private static final int ROUNDS = 5;

    private Race() {}

    static void run(Callable<?> crampon, String rivalName, Callable<?> rival) throws Exception {
        long[] ours = new long[WARM_UPS + ROUNDS];
        long[] theirs = new long[WARM_UPS + ROUNDS];
        for (int round = 0; round < ours.length; round++) {
            if (!time(crampon, ours, round).equals(time(rival, theirs, round))) {
                throw new AssertionError("the answers differ");
            }
        }
        System.out.printf("  %-32s %7.1f ms%n", rivalName, median(theirs));
        System.out.printf("  %-32s %7.1f ms  (%.1fx)%n", "Crampon", median(ours), median(theirs) / median(ours));
    }

    private static Object time(Callable<?> work, long[] nanoseconds, int round) throws Exception {
        long start = System.nanoTime();
        Object answer = work.call();
        nanoseconds[round] = System.nanoTime() - start;
        return answer;
    }

    private static double median(long[] nanoseconds) {
        return Arrays.stream(nanoseconds).skip(WARM_UPS).sorted().toArray()[ROUNDS / 2] / 1e6;
    }
}
