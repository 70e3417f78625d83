package dev.afterword;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** The layers of the core. Checkstyle keeps the other modules out of its internals. */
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
