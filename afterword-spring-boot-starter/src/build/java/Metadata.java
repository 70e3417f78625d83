import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes the IDE metadata of the properties from the settings' records and their Javadoc. Spring's own processor sees
 * no Javadoc outside the module that it compiles. Arguments: the file to write, then the source folders.
 */
final class Metadata {
    private final List<Map<String, Object>> properties = new ArrayList<>();
    private final List<String> sourceFolders;

    private Metadata(List<String> sourceFolders) {
        this.sourceFolders = sourceFolders;
    }

    public static void main(String[] arguments) throws Exception {
        var metadata = new Metadata(List.of(arguments).subList(1, arguments.length));
        metadata.describe("afterword", Class.forName("dev.afterword.config.internal.RelayConfig"));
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
            if (component.getType().isRecord()) {
                describe(name, component.getType());
            } else {
                var javadoc = Pattern.compile("(?s)@param " + component.getName() + " (.*?)\\s+\\*( @|/)")
                        .matcher(source);
                String type = component.getGenericType().getTypeName().replace(" ", "");
                add(
                        name,
                        type.replace("dev.afterword.config.internal.Secret", String.class.getName()),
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
        return Files.readString(sourceFolders.stream()
                .map(folder -> Path.of(folder, file))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow());
    }
}
