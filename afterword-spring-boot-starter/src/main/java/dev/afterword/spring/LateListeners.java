package dev.afterword.spring;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Stops the start of an application in which a {@link TransactionalEventListener} stages after the commit. Staging throws
 * there and Spring swallows the exception, so every such message would be lost.
 *
 * <p>It reads the listener's bytecode and follows plain calls through the application's beans. It does not follow
 * lambdas, which may run in a transaction of their own; {@link Transactions} reports those cases when they happen.
 */
final class LateListeners {
    private static final String OUTBOX = TransactionalOutbox.class.getName();

    private final ConfigurableListableBeanFactory beans;
    /** On another thread, any transactional method begins a new transaction. On the committing thread it joins the old. */
    private final boolean onAnotherThread;

    private final Set<Method> visited = new HashSet<>();

    private record Call(String owner, String name, String descriptor) {}

    private LateListeners(ConfigurableListableBeanFactory beans, boolean onAnotherThread) {
        this.beans = beans;
        this.onAnotherThread = onAnotherThread;
    }

    static void refuse(ConfigurableListableBeanFactory beans) {
        for (var listener : BeanMethods.annotated(beans, TransactionalEventListener.class)) {
            var check = new LateListeners(beans, isAsync(listener.type(), listener.method()));
            if (listener.annotation().phase() != TransactionPhase.BEFORE_COMMIT
                    && !check.beginsTransaction(listener.type(), listener.method())
                    && check.stages(listener.type(), listener.method())) {
                throw new IllegalStateException("The listener " + ClassUtils.getQualifiedMethodName(listener.method())
                        + " stages a message after its transaction has ended, so the message would be lost. Give it"
                        + " phase = BEFORE_COMMIT, or mark its event @OutboxEvent and do without the listener.");
            }
        }
    }

    private boolean stages(Class<?> type, Method method) {
        if (!visited.add(method)) {
            return false;
        }
        List<Call> calls = callsIn(method);
        // Code that drives a transaction manager by hand may well begin a new transaction.
        boolean manages = calls.stream()
                .anyMatch(call -> call.owner().startsWith("org.springframework.")
                        && call.name().equals("getTransaction"));
        return !manages && calls.stream().anyMatch(call -> call.owner().equals(OUTBOX) || leadsToStaging(type, call));
    }

    private boolean leadsToStaging(Class<?> caller, Call call) {
        if (call.owner().startsWith("java.")
                || call.owner().startsWith("org.springframework.")
                || !ClassUtils.isPresent(call.owner(), caller.getClassLoader())) {
            return false;
        }
        Class<?> owner = ClassUtils.resolveClassName(call.owner(), caller.getClassLoader());
        Class<?> type = owner.isAssignableFrom(caller) && !owner.isInterface() ? caller : onlyBeanOf(owner);
        return type != null
                && Stream.of(ReflectionUtils.getAllDeclaredMethods(type))
                        .filter(method -> method.getName().equals(call.name())
                                && Type.getMethodDescriptor(method).equals(call.descriptor()))
                        .limit(1)
                        .anyMatch(method ->
                                !isAsync(type, method) && !beginsTransaction(type, method) && stages(type, method));
    }

    private @Nullable Class<?> onlyBeanOf(Class<?> type) {
        String[] names = beans.getBeanNamesForType(type, true, false);
        Class<?> target = names.length == 1 ? AutoProxyUtils.determineTargetClass(beans, names[0]) : null;
        return target == null ? null : ClassUtils.getUserClass(target);
    }

    private boolean beginsTransaction(Class<?> type, Method method) {
        TransactionAttribute attribute =
                new AnnotationTransactionAttributeSource(false).getTransactionAttribute(method, type);
        return attribute != null
                && (onAnotherThread
                        || attribute.getPropagationBehavior() == TransactionDefinition.PROPAGATION_REQUIRES_NEW
                        || attribute.getPropagationBehavior() == TransactionDefinition.PROPAGATION_NOT_SUPPORTED
                        || (attribute.getQualifier() != null
                                && !attribute.getQualifier().isEmpty()));
    }

    static boolean isAsync(Class<?> type, Method method) {
        return AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(type, Async.class);
    }

    private static List<Call> callsIn(Method method) {
        Class<?> type = method.getDeclaringClass();
        var calls = new ArrayList<Call>();
        var collector = new MethodVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
                calls.add(new Call(owner.replace('/', '.'), name, descriptor));
            }
        };
        var finder = new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public @Nullable MethodVisitor visitMethod(
                    int access, String name, String descriptor, String signature, String[] exceptions) {
                return name.equals(method.getName()) && descriptor.equals(Type.getMethodDescriptor(method))
                        ? collector
                        : null;
            }
        };
        // A generated class, such as a repository's proxy, has no file.
        try (InputStream file = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
            if (file != null) {
                new ClassReader(file).accept(finder, ClassReader.SKIP_DEBUG);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return calls;
    }
}
