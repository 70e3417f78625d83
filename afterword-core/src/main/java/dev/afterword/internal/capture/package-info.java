/**
 * Takes the rows of a user's table into the log. {@code Capturer} runs a {@code WalSession}, which reads logical
 * replication, or a {@code PollSession}, which polls the table and marks its rows. Both turn rows into messages by one
 * {@code Mapping}, and write them through an {@code Appender}.
 */
@NullMarked
package dev.afterword.internal.capture;

import org.jspecify.annotations.NullMarked;
