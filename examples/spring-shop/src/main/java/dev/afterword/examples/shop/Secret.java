package dev.afterword.examples.shop;

/** A key or a token, which stays out of logs. Spring binds it through the public constructor. */
public record Secret(String value) {
    @Override
    public String toString() {
        return "***";
    }
}
