package dev.afterword.examples.shop;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Stands in for a mail service, by writing each mail to the log. */
@Component
class Mailer {
    private static final Logger LOG = LoggerFactory.getLogger(Mailer.class);

    void send(String subject) {
        LOG.info("Mail: {}", subject);
    }
}
