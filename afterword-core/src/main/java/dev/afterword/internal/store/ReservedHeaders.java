package dev.afterword.internal.store;

/** The headers by which one part of Afterword tells another something about a message. */
public final class ReservedHeaders {
    /**
     * Why a captured row could not be made into a proper message. A relay makes it a dead letter without sending it,
     * so that it blocks its key like any other. A replay sends it as it is.
     */
    public static final String MALFORMED = "afterword-malformed";

    private ReservedHeaders() {}
}
