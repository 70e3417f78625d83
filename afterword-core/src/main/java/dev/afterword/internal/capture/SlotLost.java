package dev.afterword.internal.capture;

/** Inserts may have been missed, so capture must not go on as if nothing had happened. */
final class SlotLost extends RuntimeException {
    private static final long serialVersionUID = 1;

    SlotLost(String message) {
        super(message);
    }

    static SlotLost because(String slot, String cause) {
        return new SlotLost("The replication slot " + slot + " is lost: " + cause + ". Inserts since then are not"
                + " captured. Stop the relays and run `afterword capture remove`, or removeCapture() in Java. The next"
                + " start takes in the rows that are still in the table, under the same ids.");
    }
}
