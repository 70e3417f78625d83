package dev.afterword.internal.store;

/**
 * What becomes of messages whose lease keeps running out. An expiry spends no attempt, since a relay that dies takes
 * innocent messages with it. But a message that kills every relay must end somewhere, so with each expiry the messages
 * are claimed in smaller groups, until the guilty one fails alone.
 *
 * <p>A store counts the expiries and binds these numbers into its statements. It also makes the dead letter, because
 * merely reading such a message may be what kills a relay.
 */
public final class PoisonRule {
    /** From this many expiries on, messages are poison candidates. A relay holds one claim of those at a time. */
    public static final int CANDIDATE_AFTER = 2;

    /** The most poison candidates in one claim. */
    public static final int MOST_CANDIDATES = 64;

    /** From this many expiries on, a message is claimed alone. */
    public static final int ALONE_AFTER = 3;

    /** This expiry makes it a dead letter. */
    public static final int DEAD_AFTER = 6;

    public static final String ERROR = "Three relays in a row died or froze while delivering this message";

    private PoisonRule() {}

    /** The most messages that one claim may take of those that have seen this many expiries. */
    public static int mostPerClaim(int expiries) {
        if (expiries >= ALONE_AFTER) {
            return 1;
        }
        return expiries >= CANDIDATE_AFTER ? MOST_CANDIDATES : Integer.MAX_VALUE;
    }
}
