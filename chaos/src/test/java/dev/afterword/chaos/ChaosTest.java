package dev.afterword.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChaosTest {
    @ParameterizedTest
    @EnumSource
    void nothingIsLostUnderEachKindOfFault(StoreKind store) throws Exception {
        Report report = new Run(new Plan(1, store, 10_000, Fault.values().length, false), line -> {}).call();

        assertThat(report.findings().clean()).as(report.toString()).isTrue();
        assertThat(report.findings().committed()).isGreaterThanOrEqualTo(10_000);
        assertThat(report.recoveries()).containsOnlyKeys(Fault.values());
    }

    @Test
    void checkerCatchesAPlantedLossAndAPlantedReordering() throws Exception {
        Ledger.Findings findings = new Run(new Plan(1, StoreKind.LOG, 8000, 0, true), line -> {})
                .call()
                .findings();

        assertThat(findings.lost()).isOne();
        assertThat(findings.outOfOrder()).isOne();
        assertThat(findings.clean()).isFalse();
    }
}
