package dev.afterword.config;

/** A setting is unknown, missing or invalid. The text says which, and never a secret. */
public final class ConfigException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String setting;
    private final boolean secretMissing;

    /** A problem with the setting at this path, such as {@code queues.order.print.rate}. */
    public ConfigException(String setting, String problem) {
        this(setting, problem, false);
    }

    ConfigException(String setting, String problem, boolean secretMissing) {
        super(setting.isEmpty() ? problem : setting + ": " + problem);
        this.setting = setting;
        this.secretMissing = secretMissing;
    }

    /** Whether the setting may be right, and only its {@linkplain Secret#missing secret is missing} here. */
    public boolean secretMissing() {
        return secretMissing;
    }

    /** The path of the setting, or its place in a file. */
    public String setting() {
        return setting;
    }
}
