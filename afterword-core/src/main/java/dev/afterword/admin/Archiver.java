package dev.afterword.admin;

import dev.afterword.Message;
import java.nio.file.Path;
import java.util.List;

/** Copies messages elsewhere before they are pruned. If it throws they stay, so it may see a message twice. */
@FunctionalInterface
public interface Archiver {
    void archive(List<Message<byte[]>> messages) throws Exception;

    /** Writes files of gzipped JSON Lines into a subfolder for each day. Each is on disk before its messages are pruned. */
    static Archiver toFolder(Path folder) {
        return new FolderArchiver(folder);
    }
}
