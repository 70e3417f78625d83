package dev.afterword.config.relay;

import dev.afterword.admin.Archiver;
import dev.afterword.config.ConfigPath;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where messages are copied before they are pruned.
 *
 * @param folder gets files of gzipped JSON Lines; it is created if it is missing
 */
public record ArchiveConfig(@Nullable Path folder) {
    public Archiver archiver() {
        return ConfigPath.ROOT.at("archive").required("folder", folder, path -> {
            if (Files.isRegularFile(path)) {
                throw new IllegalArgumentException(path + " is a file, and not a folder");
            }
            return Archiver.toFolder(path);
        });
    }
}
