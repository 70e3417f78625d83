package dev.afterword;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.Orms;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The programs that the guide to staging from Node shows are run as they stand there. */
class NodeStagingTest {
    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    @Test
    void eachProgramOfTheGuideStagesWithItsWrite() throws Exception {
        Outbox.on(db.dataSource()).migrate();
        var orms = new Orms(db);
        db.execute("create table orders (id integer primary key, paid boolean not null)");
        orms.prismaDdl("model orders {\n id Int @id\n paid Boolean\n}");
        List<String> programs = Pattern.compile("(?ms)^```js\\R(.*?)^```")
                .matcher(Files.readString(Tools.checkout().resolve("docs/staging-from-node.md")))
                .results()
                .map(block -> block.group(1))
                .toList();

        for (String program : programs) {
            db.execute("delete from orders; insert into orders values (42, false)");
            orms.run(program);
            assertThat(db.column("select paid from orders")).containsExactly(true);
        }

        assertThat(db.column("select concat_ws(' ', queue, key, priority) from afterword.messages"))
                .containsExactly("order.receipt 42 0", "order.receipt 42 0", "order.receipt 42 0");
        var payloads = new CopyOnWriteArrayList<String>();
        Outbox.on(db.dataSource())
                .relay()
                .route(OutboxQueue.raw("order.receipt"), message -> payloads.add(new String(message.payload(), UTF_8)))
                .drain();
        assertThat(payloads).hasSize(3).containsOnly("{\"orderId\":42}");
    }
}
