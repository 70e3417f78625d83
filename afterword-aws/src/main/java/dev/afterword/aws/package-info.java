/** Amazon SQS and SNS as destinations. */
@NullMarked
package dev.afterword.aws;

import org.jspecify.annotations.NullMarked;
