package dev.afterword.webhook;

import java.io.IOException;
import org.eclipse.jetty.client.ProcessingProtocolHandler;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpStatus;

/**
 * Skips the 1xx replies that come before the final one. Jetty handles only three such statuses, and sets no limit on
 * how many may come.
 */
final class InterimReplies extends ProcessingProtocolHandler {
    private static final String BYTES = "afterword.interim.bytes";
    private static final int MOST_BYTES = 128 << 10;
    private static final int STATUS_LINE_BYTES = 32;

    @Override
    public boolean accept(Request request, Response response) {
        return HttpStatus.isInterim(response.getStatus());
    }

    @Override
    protected void onProcessing(Request request, HttpFields headers) {
        int bytes = (Integer) request.getAttributes().getOrDefault(BYTES, 0) + STATUS_LINE_BYTES;
        for (HttpField header : headers) {
            bytes += header.toString().length();
        }
        request.attribute(BYTES, bytes);
        if (bytes > MOST_BYTES) {
            var unused = request.abort(new IOException("It sent more than 128 KiB of interim replies"));
        }
    }
}
