package dev.afterword.chaos;

/** What one run does. */
record Plan(long seed, StoreKind store, int messages, int faults, boolean plant) {}
