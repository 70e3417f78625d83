package dev.afterword.spring;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;

/** Finds the annotated methods of the application's beans, without creating the beans that are lazy. */
final class BeanMethods {
    private BeanMethods() {}

    record Found<A>(String bean, Class<?> type, Method method, A annotation) {}

    static <A extends Annotation> List<Found<A>> annotated(ConfigurableListableBeanFactory beans, Class<A> annotation) {
        var found = new ArrayList<Found<A>>();
        MethodIntrospector.MetadataLookup<A> lookup =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, annotation);
        for (String name : beans.getBeanNamesForType(Object.class)) {
            Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
            if (type != null
                    && !ScopedProxyUtils.isScopedTarget(name)
                    && AnnotationUtils.isCandidateClass(type, annotation)
                    && !type.getName().startsWith("org.springframework.")) {
                MethodIntrospector.selectMethods(type, lookup)
                        .forEach((method, value) ->
                                found.add(new Found<>(name, ClassUtils.getUserClass(type), method, value)));
            }
        }
        return found;
    }
}
