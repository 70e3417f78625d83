package dev.afterword.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A program that follows the docs of a release must still compile, so what those docs name must still be there. */
class DocumentedApiTest {
    @Test
    void allThatTheDocsOfTheFirstReleaseNameIsStillThere() throws IOException {
        List<String> members = Files.readAllLines(Path.of("api-0.1.0.txt")).stream()
                .filter(line -> !line.startsWith("#"))
                .toList();

        assertThat(members).isNotEmpty().filteredOn(member -> !exists(member)).isEmpty();
    }

    @Test
    void aMemberThatIsGoneOrChangedIsNoticed() {
        assertThat(exists("java.lang.String concat (Ljava/lang/String;)Ljava/lang/String;"))
                .isTrue();
        assertThat(List.of(
                        "java.lang.Gone",
                        "java.lang.String GONE",
                        "java.lang.String gone ()V",
                        "java.lang.String new (I)V",
                        "java.lang.String concat (I)Ljava/lang/String;",
                        "java.lang.String concat (Ljava/lang/String;)I"))
                .noneMatch(DocumentedApiTest::exists);
    }

    private static boolean exists(String member) {
        String[] words = member.split(" ", -1);
        ClassLoader loader = DocumentedApiTest.class.getClassLoader();
        try {
            Class<?> type = Class.forName(words[0], false, loader);
            if (words.length < 3) {
                return words.length == 1
                        || Stream.of(type.getFields())
                                .anyMatch(field -> field.getName().equals(words[1]));
            }
            MethodType old = MethodType.fromMethodDescriptorString(words[2], loader);
            if (words[1].equals("new")) {
                return Stream.of(type.getConstructors()).anyMatch(constructor -> accepts(constructor, old));
            }
            return Stream.of(type.getMethods())
                    .filter(method -> method.getName().equals(words[1]) && accepts(method, old))
                    .anyMatch(method -> old.returnType() == void.class
                            || old.returnType().isAssignableFrom(method.getReturnType()));
        } catch (ClassNotFoundException | TypeNotPresentException gone) {
            return false;
        }
    }

    private static boolean accepts(Executable now, MethodType old) {
        return now.getParameterCount() == old.parameterCount()
                && IntStream.range(0, old.parameterCount())
                        .allMatch(i -> now.getParameterTypes()[i].isAssignableFrom(old.parameterType(i)));
    }
}
