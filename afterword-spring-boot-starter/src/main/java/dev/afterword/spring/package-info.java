/** Afterword in Spring Boot 3.5 and 4: staging in {@code @Transactional} methods, handlers as beans, and the relay. */
@NullMarked
package dev.afterword.spring;

import org.jspecify.annotations.NullMarked;
