import dev.afterword.config.relay.DestinationPlugins;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes the IDE metadata of the properties from the settings' records and their Javadoc. Spring's own processor sees
 * no Javadoc outside the module that it compiles. Arguments: the file to write, then the project's folder.
 */
final class Metadata {
    private final List<Map<String, Object>> properties = new ArrayList<>();
    private final Path project;

    private Metadata(Path project) {
        this.project = project;
    }

    public static void main(String[] arguments) throws Exception {
        var metadata = new Metadata(Path.of(arguments[1]));
        metadata.describe("afterword", Class.forName("dev.afterword.config.relay.RelayConfig"));
        metadata.describe("afterword", Class.forName("dev.afterword.spring.StarterSettings"));
        metadata.add("management.health.afterword.enabled", Boolean.class.getName(), "on by default");
        new JsonMapper()
                .writerWithDefaultPrettyPrinter()
                .writeValue(Path.of(arguments[0]), Map.of("properties", metadata.properties));
    }

    private void describe(String prefix, Class<?> model) throws IOException {
        String source = sourceOf(model);
        for (RecordComponent component : model.getRecordComponents()) {
            String name = prefix + "." + DataObjectPropertyName.toDashedForm(component.getName());
            if (component.getName().equals("destinations")) {
                for (var destination : DestinationPlugins.types().entrySet()) {
                    describe(prefix + "." + destination.getKey(), destination.getValue());
                }
            } else if (component.getType().isRecord()) {
                describe(name, component.getType());
            } else {
                var javadoc = Pattern.compile("(?s)@param " + component.getName() + " (.*?)\\s+\\*( @|/)")
                        .matcher(source);
                String type = component.getGenericType().getTypeName().replace(" ", "");
                add(
                        name,
                        type.replace("dev.afterword.config.Secret", String.class.getName()),
                        javadoc.find() ? javadoc.group(1).replaceAll("\\s+\\*\\s+", " ") : "");
            }
        }
    }

    private void add(String name, String type, String description) {
        var property = new TreeMap<String, Object>(Map.of("name", name, "type", type));
        if (!description.isEmpty()) {
            property.put("description", Character.toUpperCase(description.charAt(0)) + description.substring(1) + ".");
        }
        properties.add(property);
    }

    private String sourceOf(Class<?> model) throws IOException {
        String file = model.getNestHost().getName().replace('.', '/') + ".java";
        try (Stream<Path> modules = Files.list(project)) {
            return Files.readString(
                    modules.map(module -> module.resolve("src/main/java").resolve(file))
                            .filter(Files::exists)
                            .findFirst()
                            .orElseThrow());
        }
    }
}
