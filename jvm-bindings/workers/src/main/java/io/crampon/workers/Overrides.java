package io.crampon.workers;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;

/** Wraps an object of the stock connector, so that a method that we do not know of still reaches it. */
public final class Overrides {
    private Overrides() {}

    /** An object that behaves as {@code stock}, but for the methods that {@code getters} names. */
    public static <T> T of(Class<T> type, T stock, Map<String, Supplier<?>> getters) {
        return type.cast(Proxy.newProxyInstance(
                Overrides.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Supplier<?> getter = getters.get(method.getName());
                    try {
                        return getter != null ? getter.get() : method.invoke(stock, arguments);
                    } catch (InvocationTargetException failure) {
                        throw failure.getCause();
                    }
                }));
    }
}
