package dev.afterword.config;

/** A setting is unknown, missing or invalid. The text gives its place, and never a secret. */
public final class ConfigException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String setting;

    /** A problem with the setting at this path, such as {@code queues.order.print.rate}. */
    public ConfigException(String setting, String problem) {
        super(setting.isEmpty() ? problem : setting + ": " + problem);
        this.setting = setting;
    }

    /** The path of the setting, or its place in a file. */
    public String setting() {
        return setting;
    }
}
