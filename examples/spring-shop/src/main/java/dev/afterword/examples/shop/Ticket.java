package dev.afterword.examples.shop;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.PDPageContentStream;
import org.apache.pdfbox.pdmodel.common.PDRectangle;
import org.apache.pdfbox.pdmodel.font.PDFont;
import org.apache.pdfbox.pdmodel.font.PDType0Font;

/** An order as a PDF for an 80 mm roll. */
final class Ticket {
    private static final String FONT = "/org/apache/pdfbox/resources/ttf/LiberationSans-Regular.ttf";
    private static final Pattern ROW = Pattern.compile("\\S.{0,31}(?=\\s|$)|\\S{32}");
    private static final float WIDTH = 226;
    private static final float MARGIN = 12;
    private static final float FONT_SIZE = 10;
    private static final float ROW_HEIGHT = 14;

    private Ticket() {}

    static byte[] render(Order order) throws IOException {
        List<String> rows = Stream.concat(
                        Stream.of("Order " + order.name()),
                        order.lines().stream().map(line -> line.quantity() + " x " + line.title()))
                .flatMap(text -> ROW.matcher(text).results().map(row -> row.group()))
                .toList();
        float height = 2 * MARGIN + rows.size() * ROW_HEIGHT;
        try (var document = new PDDocument();
                InputStream fontFile = PDDocument.class.getResourceAsStream(FONT)) {
            var page = new PDPage(new PDRectangle(WIDTH, height));
            document.addPage(page);
            PDFont font = PDType0Font.load(document, fontFile);
            try (var content = new PDPageContentStream(document, page)) {
                content.beginText();
                content.setFont(font, FONT_SIZE);
                content.newLineAtOffset(MARGIN, height - MARGIN);
                for (String row : rows) {
                    content.newLineAtOffset(0, -ROW_HEIGHT);
                    content.showText(printable(font, row));
                }
                content.endText();
            }
            var pdf = new ByteArrayOutputStream();
            document.save(pdf);
            return pdf.toByteArray();
        }
    }

    /** An emoji in a title must not keep the ticket from printing. */
    private static String printable(PDFont font, String text) throws IOException {
        var printable = new StringBuilder();
        for (String character : text.codePoints().mapToObj(Character::toString).toList()) {
            try {
                font.encode(character);
                printable.append(character);
            } catch (IllegalArgumentException noGlyph) {
                printable.append('?');
            }
        }
        return printable.toString();
    }
}
