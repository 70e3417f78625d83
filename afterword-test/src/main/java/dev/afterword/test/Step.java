package dev.afterword.test;

/** A part of a test: code to run, or assertions to check. */
@FunctionalInterface
public interface Step {
    void run() throws Exception;
}
