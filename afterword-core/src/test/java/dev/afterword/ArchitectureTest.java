package dev.afterword;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.afterword.admin.Admin;
import dev.afterword.internal.Threads;
import dev.afterword.internal.admin.DefaultAdmin;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.SharedState;
import dev.afterword.support.BackgroundLoop;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

/** The layers of the core. Checkstyle keeps each module out of the others' internals. */
class ArchitectureTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(Outbox.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void relayKnowsNoSqlAndNoParticularStore() {
        noClasses()
                .that()
                .resideInAPackage("..internal.relay")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql", "org.postgresql..", "..internal.log", "..internal.table")
                .check(CORE);
    }

    @Test
    void storesKnowNoDestinationAndNoRelay() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.store", "..internal.log", "..internal.table")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..destination", "..internal.relay")
                .check(CORE);
    }

    @Test
    void destinationsKnowNoSqlAndNoStore() {
        noClasses()
                .that()
                .resideInAPackage("..destination")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql", "javax.sql", "..internal.db", "..internal.store")
                .check(CORE);
    }

    @Test
    void storesKnowNothingOfTheAdminLayer() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.store", "..internal.log", "..internal.table")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..internal.admin")
                .check(CORE);
    }

    @Test
    void relayAndTheWorkBesideItKnowNothingOfEachOther() {
        String[] beside = {"..internal.capture", "..internal.schedule", "..internal.admin"};
        noClasses()
                .that()
                .resideInAPackage("..internal.relay")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(beside)
                .check(CORE);
        noClasses()
                .that()
                .resideInAnyPackage(beside)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..internal.relay")
                .check(CORE);
    }

    @Test
    void internalsDoNotDependOnTheClassesThatAssembleThem() {
        noClasses()
                .that()
                .resideInAPackage("..internal..")
                .should()
                .dependOnClassesThat(belongToAnyOf(Outbox.class, Relay.class, Inbox.class))
                .check(CORE);
    }

    @Test
    void onlyTheOutboxKnowsWhichAdminItHandsOut() {
        noClasses()
                .that(not(belongToAnyOf(Outbox.class, DefaultAdmin.class)))
                .should()
                .dependOnClassesThat(belongToAnyOf(DefaultAdmin.class))
                .check(CORE);
    }

    /** The public interface is for users, so it needs no method whose only purpose is to serve the relay. */
    @Test
    void relayDoesNotWorkThroughThePublicAdmin() {
        noClasses()
                .that(belongToAnyOf(Relay.class).or(resideInAPackage("..internal.relay")))
                .should()
                .callMethodWhere(target(owner(assignableTo(Admin.class))))
                .check(CORE);
    }

    @Test
    void inTheRelayOnlyTheEngineReadsTheClockOrMakesThreads() {
        noClasses()
                .that(resideInAPackage("..internal.relay").and(not(simpleName("Engine"))))
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .dependOnClassesThat(
                        belongToAnyOf(Threads.class, BackgroundLoop.class, Executors.class, ThreadLocalRandom.class))
                .check(CORE);
    }

    @Test
    void stateMachineKnowsNoThreadsAndCallsNoStore() {
        noClasses()
                .that()
                .haveNameMatching(
                        ".*relay.(QueueState|Leases?|Attempt|OutcomeHandler|FlowControl|Breaker|Throttle|RateLimiter|RecentCount|PollSchedule)\\b.*")
                .should()
                .dependOnClassesThat(belongToAnyOf(Thread.class, Executor.class, Claims.class, SharedState.class)
                        .or(simpleName("QueueRunner"))
                        .or(simpleName("Context")))
                .check(CORE);
    }

    @Test
    void internalPackagesFormNoCycle() {
        slices().matching("dev.afterword.internal.(*)")
                .should()
                .beFreeOfCycles()
                .check(CORE);
    }

    @Test
    void publicMethodsShowNoInternalType() {
        var exposed = CORE.stream()
                .filter(type -> !type.getPackageName().contains(".internal")
                        && type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getCodeUnits().stream())
                .filter(unit -> unit.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(unit -> unit.getAllInvolvedRawTypes().stream());

        assertThat(exposed).isNotEmpty().noneMatch(type -> type.getPackageName().startsWith("dev.afterword.internal"));
    }
}
