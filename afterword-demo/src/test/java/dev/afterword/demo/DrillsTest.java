package dev.afterword.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.TestDatabase;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DrillsTest {
    @RegisterExtension
    final TestDatabase database = new TestDatabase();

    private final List<String> story = new CopyOnWriteArrayList<>();
    private Business business;
    private Drills drills;

    @BeforeEach
    void openTheShop() throws Exception {
        business = database.closing(new Business(database.url(), database.dataSource(), story::add));
        drills = new Drills(business, database.dataSource(), story::add);
        business.start();
    }

    @Test
    void aRestartedRelayDeliversWhatWasCommittedBeforeTheKill() throws Exception {
        UUID id = drills.crashBeforeSending();

        assertThat(database.column("select message_id from tickets")).containsExactly(id.toString());
        assertThat(business.ledger().counts().lost()).isZero();
    }

    @Test
    void aRelayKilledBeforeItRecordsASendRepeatsTheIdAndTheInboxIgnoresIt() throws Exception {
        UUID id = drills.crashBeforeRecording();

        assertThat(database.column("select message_id from tickets")).containsExactly(id.toString());
        assertThat(database.column("select message_id from duplicates")).containsOnly(id.toString());
    }

    @Test
    void aReceiverThatKeepsFailingLeavesADeadLetterWhichAReplayDelivers() throws Exception {
        UUID id = drills.receiverKeepsFailing();

        assertThat(business.admin().show(id).orElseThrow().failures())
                .hasSize(4)
                .allSatisfy(failure -> {
                    assertThat(failure.statusCode()).isEqualTo(500);
                    assertThat(failure.error()).contains(Printer.OUT_OF_PAPER);
                });
        assertThat(database.column("select message_id from tickets")).containsExactly(id.toString());
    }
}
