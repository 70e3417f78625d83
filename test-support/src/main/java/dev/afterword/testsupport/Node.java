package dev.afterword.testsupport;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** Runs JavaScript that can {@code require} the packages of test-support/node, which it installs when they are missing. */
public final class Node {
    private Node() {}

    /** The name under which this major version of BullMQ, 5 or 6, is installed. */
    public static String bullmq(int major) {
        return major == 6 ? "bullmq" : "bullmq" + major;
    }

    /** Starts this source, which finds the arguments from {@code process.argv[1]} on. */
    public static ChildProcess start(String source, String... arguments) throws IOException {
        var command = new ArrayList<>(List.of(Tools.require("node").toString(), "-e", source, "--"));
        command.addAll(List.of(arguments));
        return new ChildProcess(new ProcessBuilder(command).directory(packages().toFile()));
    }

    private static synchronized Path packages() throws IOException {
        Path folder = Tools.checkout().resolve("test-support/node");
        Path wanted = folder.resolve("package.json");
        Path installed = Files.createDirectories(folder.resolve("node_modules")).resolve(".installed");
        // Modules that are built side by side share the folder. Closing the channel lets the lock go.
        Path lock = Files.createDirectories(folder.resolve("target")).resolve("install.lock");
        try (var channel = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            var unused = channel.lock();
            if (!Files.exists(installed) || Files.mismatch(wanted, installed) >= 0) {
                install(folder);
                Files.write(installed, Files.readAllBytes(wanted));
            }
        }
        return folder;
    }

    private static void install(Path folder) throws IOException {
        var npm = new ProcessBuilder(
                Tools.require("npm").toString(),
                "install",
                "--no-package-lock",
                "--ignore-scripts",
                "--no-audit",
                "--no-fund");
        try (var child = new ChildProcess(npm.directory(folder.toFile()))) {
            if (child.process().waitFor() != 0) {
                throw new IOException("npm install failed:\n" + child.output());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("npm install was interrupted");
        }
    }
}
