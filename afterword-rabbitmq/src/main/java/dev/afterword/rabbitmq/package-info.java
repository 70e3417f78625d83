/** RabbitMQ as a destination. */
@NullMarked
package dev.afterword.rabbitmq;

import org.jspecify.annotations.NullMarked;
