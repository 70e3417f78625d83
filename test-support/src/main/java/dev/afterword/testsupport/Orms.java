package dev.afterword.testsupport;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs the real Prisma and Drizzle against a test's database, in a project folder of their own. */
public final class Orms {
    // Prisma's WebAssembly engines come with its npm package, so nothing else is downloaded.
    private static final String PRISMA_CONFIG = """
            const { PrismaPg } = require("@prisma/adapter-pg");
            module.exports = { experimental: { adapter: true }, engine: "js", schema: "schema.prisma",
              adapter: async () => new PrismaPg({ connectionString: process.env.DATABASE_URL }) };
            """;
    private static final String PRISMA_HEAD = """
            datasource db {
              provider = "postgresql"
              url = env("DATABASE_URL")
            }
            generator client {
              provider = "prisma-client-js"
              engineType = "client"
              output = "./prisma"
            }
            """;
    private static final String RUN = """
            const [folder, url, ...command] = process.argv.slice(1);
            require("child_process").execFileSync(process.execPath, command, { cwd: folder, stdio: "inherit",
              env: { ...process.env, DATABASE_URL: url, CHECKPOINT_DISABLE: "1", PRISMA_HIDE_UPDATE_MESSAGE: "1" } });
            """;

    private final Path folder;
    private final String url;

    public Orms(TestDatabase database) throws IOException {
        folder = Files.createTempDirectory(
                Files.createDirectories(Tools.checkout().resolve("test-support/node/target")), "orm");
        url = "postgres://postgres@127.0.0.1:" + database.port() + "/" + database.name();
    }

    /** The DDL that Prisma Migrate writes for these models. It also generates the client, as {@code ./prisma}. */
    public String prismaDdl(String models) throws IOException, InterruptedException {
        Files.writeString(folder.resolve("prisma.config.js"), PRISMA_CONFIG);
        Files.writeString(folder.resolve("schema.prisma"), PRISMA_HEAD + models);
        String cli = "../../node_modules/prisma/build/index.js";
        node(cli, "generate");
        return ddl(node(cli, "migrate", "diff", "--from-empty", "--to-schema-datamodel=schema.prisma", "--script"));
    }

    /** The DDL that drizzle-kit writes for this schema in TypeScript. */
    public String drizzleDdl(String schema) throws IOException, InterruptedException {
        Files.writeString(folder.resolve("schema.ts"), schema);
        return ddl(
                node("../../node_modules/drizzle-kit/bin.cjs", "export", "--dialect=postgresql", "--schema=schema.ts"));
    }

    /** Runs an ES module, which finds the database in {@code DATABASE_URL}, and returns what it printed. */
    public String run(String module) throws IOException, InterruptedException {
        Files.writeString(folder.resolve("main.mjs"), module);
        return node("main.mjs");
    }

    private static String ddl(String output) {
        return output.substring(Math.max(0, output.indexOf("CREATE ")));
    }

    private String node(String... command) throws IOException, InterruptedException {
        var arguments = new String[command.length + 2];
        arguments[0] = folder.toString();
        arguments[1] = url;
        System.arraycopy(command, 0, arguments, 2, command.length);
        try (var child = Node.start(RUN, arguments)) {
            if (child.process().waitFor() != 0) {
                throw new IOException(String.join(" ", command) + " failed:\n" + child.output());
            }
            return child.output();
        }
    }
}
