package dev.afterword.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

/** JSON payloads whose first digits are the message's number, so that a handler need parse nothing. */
public final class Payloads {
    public static final int SIZE = 200;

    private static final String PADDING = "x".repeat(SIZE);

    private Payloads() {}

    public static String text(int number) {
        String head = "{\"n\":" + number + ",\"pad\":\"";
        return head + PADDING.substring(head.length() + 2) + "\"}";
    }

    public static byte[] bytes(int number) {
        return text(number).getBytes(UTF_8);
    }

    /** {@link #text} as SQL, given an expression for the number. */
    public static String sql(String number) {
        return "(rpad('{\"n\":' || %s || ',\"pad\":\"', %d, 'x') || '\"}')".formatted(number, SIZE - 2);
    }

    public static int number(String payload) {
        return number(payload.getBytes(UTF_8));
    }

    public static int number(byte[] payload) {
        int at = 0;
        while (!isDigit(payload[at])) {
            at++;
        }
        int number = 0;
        while (isDigit(payload[at])) {
            number = number * 10 + payload[at++] - '0';
        }
        return number;
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }
}
