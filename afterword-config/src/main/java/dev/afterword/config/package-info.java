/** What a wrong setting throws. The settings' names are promised; the model behind them is not. */
@NullMarked
package dev.afterword.config;

import org.jspecify.annotations.NullMarked;
