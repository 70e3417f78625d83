package dev.afterword.bench.contenders;

import java.util.List;
import javax.sql.DataSource;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** A Spring Boot application with nothing but a pool and these beans. */
@EnableAutoConfiguration
public final class Boot {
    private Boot() {}

    public static ConfigurableApplicationContext start(DataSource pool, List<Object> beans, String... properties) {
        return new SpringApplicationBuilder(Boot.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties("logging.level.root=warn")
                .properties(properties)
                .initializers((GenericApplicationContext context) -> {
                    context.registerBean(DataSource.class, () -> pool);
                    beans.forEach(bean -> register(context, bean.getClass(), bean));
                })
                .run();
    }

    private static <T> void register(GenericApplicationContext context, Class<T> type, Object bean) {
        context.registerBean(type, () -> type.cast(bean));
    }
}
