/** Webhooks signed as Standard Webhooks describes: {@link Webhook} sends them, and {@link WebhookVerifier} checks them. */
@NullMarked
package dev.afterword.webhook;

import org.jspecify.annotations.NullMarked;
