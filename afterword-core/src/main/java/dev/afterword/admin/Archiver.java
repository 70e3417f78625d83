package dev.afterword.admin;

import dev.afterword.Message;
import java.util.List;

/** Copies messages elsewhere before they are pruned. If it throws they stay, so it may see a message twice. */
@FunctionalInterface
public interface Archiver {
    void archive(List<Message<byte[]>> messages) throws Exception;
}
