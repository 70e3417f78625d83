package dev.afterword.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.destination.DestinationPlugin;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Tools;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/** The destination that the guide writes works in the command line with no other change. */
class PluginGuideTest extends WithCli {
    private static final Pattern JAVA = Pattern.compile("(?ms)^```java\\R(public record (\\w+).*?)^```");
    private static final String IMPORTS = """
            package com.example;
            import static java.nio.file.StandardOpenOption.*;
            import dev.afterword.*;
            import dev.afterword.config.*;
            import dev.afterword.destination.*;
            import dev.afterword.support.*;
            import java.io.*;
            import java.nio.file.*;
            """;

    @Test
    void itsSettingsAreFoundAndItGetsTheMessages() throws Exception {
        String classPath = System.getProperty("java.class.path");
        var javac = new ArrayList<>(List.of("-proc:none", "-cp", classPath, "-d", folder.toString()));
        Matcher block = JAVA.matcher(Files.readString(Tools.checkout().resolve("docs/writing-a-destination.md")));
        while (block.find()) {
            javac.add(Files.writeString(folder.resolve(block.group(2) + ".java"), IMPORTS + block.group(1))
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac.toArray(String[]::new)))
                .isZero();
        Files.writeString(
                Files.createDirectories(folder.resolve("META-INF/services")).resolve(DestinationPlugin.class.getName()),
                "com.example.FolderConfig$Plugin");
        Path spool = Files.createDirectory(folder.resolve("spool"));
        String id = stage("orders", "42");

        var command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath + File.pathSeparator + folder,
                Main.class.getName(),
                "relay",
                "--once",
                "--config",
                config("queues: {orders: {folder: {path: spool}}}"));
        command.environment().putAll(environment);
        ChildProcess relay = database.closing(new ChildProcess(command));

        assertThat(relay.process().waitFor()).as(relay.output()).isZero();
        assertThat(spool.resolve(id)).hasContent("42");
    }
}
