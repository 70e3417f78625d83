package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.testsupport.TestDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The settings that are proposed for outbox tables as people and frameworks make them. */
class InspectTest {
    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    /** Each table gets three rows of defaults, of which one is then marked as sent. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            "Id" uuid, "OccurredOnUtc" timestamptz, "Type" text, "Content" text default '{}', "ProcessedOnUtc" timestamptz | "ProcessedOnUtc" = now() | 2 | {capture={table=public.t, mark=ProcessedOnUtc, queue-column=Type, type-column=Type, payload-column=Content}}
            id uuid, listener_id text, event_type text, serialized_event text, publication_date timestamptz, completion_date timestamptz | completion_date = now() | 2 | {capture={table=public.t, mark=completion_date, queue-column=event_type, type-column=event_type, payload-column=serialized_event}}
            seq serial primary key, topic text, key text, value bytea default '{}', headers jsonb, is_sent boolean, tenant_id int | is_sent = true | 2 | {capture={table=public.t, mark=is_sent, id-column=seq, queue-column=topic, key-column=key, tenant-column=tenant_id, payload-column=value, headers-column=headers, headers={row-id=seq}, content-type=application/json}}
            id uuid, body text default '<a/>', state text default 'NEW', traceparent text | state = 'PUBLISHED' | 2 | {capture={table=public.t, mark={column=state, unsent=NEW, sent=PUBLISHED}, queue=t, payload-column=body, headers={traceparent=traceparent}, content-type=text/plain; charset=utf-8}}
            id uuid, aggregate_type text, aggregate_id text, payload jsonb | payload = '1' | 3 | {capture={table=public.t, queue-column=aggregate_type, key-column=aggregate_id, payload-column=payload}}
            id text, queue text, payload jsonb, status text default 'pending' check (status in ('pending', 'processing', 'sent', 'failed')), priority int, attempts int, locked_at timestamp, sent_at timestamp, failed_at timestamp, "errorMessage" text, created_at timestamp | status = 'sent' | 2 | {table=public.t, columns={processing-started-at=locked_at, dispatched-at=sent_at}, statuses={completed=sent}}
            """)
    void proposesTheModeAndTheColumns(String columns, String sent, long unsent, String settings) {
        db.execute("create table t (" + columns + "); insert into t default values; update t set " + sent);
        db.execute("insert into t default values; insert into t default values");

        Inspection found = Outbox.on(db.dataSource()).inspect("t");

        assertThat(found.settings()).hasToString(settings);
        assertThat(found.unsent()).isEqualTo(unsent);
        assertThat(db.column("select to_regnamespace('afterword')")).containsOnlyNulls();
    }

    @Test
    void doesNotProposeToSendEverythingAgainWhenItCannotReadTheStatus() {
        db.execute("create table t (id uuid, payload jsonb, status integer default 3); insert into t default values");

        assertThatThrownBy(() -> Outbox.on(db.dataSource()).inspect("t"))
                .hasMessageContaining("which of [3] means unsent");
    }
}
