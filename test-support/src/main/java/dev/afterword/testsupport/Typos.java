package dev.afterword.testsupport;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Seeded slips of the keyboard, for property tests of parsers. */
public final class Typos {
    private static final String KEYS = ":/?#[]@%,.;=&+-_ \t\r\n\0\\\"'{|09aFzé😀\uFEFF";

    private Typos() {}

    /** Copies of the samples, each with one to three characters added, dropped or changed. Always the same ones. */
    public static List<String> in(int count, String... samples) {
        var random = new Random(count);
        var copies = new ArrayList<String>(count);
        while (copies.size() < count) {
            var text = new StringBuilder(samples[random.nextInt(samples.length)]);
            for (int slips = 1 + random.nextInt(3); slips > 0; slips--) {
                int at = random.nextInt(text.length() + 1);
                int key = random.nextInt(KEYS.length());
                int kind = random.nextInt(3);
                text.replace(at, kind == 0 ? at : at + 1, kind == 1 ? "" : KEYS.substring(key, key + 1));
            }
            copies.add(text.toString());
        }
        return copies;
    }
}
