package io.skim.spark.internal.bridge;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import scala.Product;

/** Constructs Spark's case classes, to which each release may add parameters with defaults. */
public final class CaseClasses {
  private CaseClasses() {}

  /** Calls the constructor with the leading arguments, and Scala's defaults for the rest. */
  public static <T> T construct(Class<T> type, Object... leading) {
    Constructor<?> primary = primary(type);
    Object[] arguments = Arrays.copyOf(leading, primary.getParameterCount());
    try {
      for (int i = leading.length; i < arguments.length; i++) {
        Method fallback = defaultOf(type, i);
        arguments[i] =
            fallback.invoke(null, Arrays.copyOf(arguments, fallback.getParameterCount()));
      }
      return type.cast(primary.newInstance(arguments));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot construct " + type.getName() + " on this Spark", e);
    }
  }

  /** A copy with another value for one parameter. */
  @SuppressWarnings("unchecked")
  public static <T extends Product> T with(T original, String parameter, Object value) {
    List<String> names =
        Arrays.stream(primary(original.getClass()).getParameters())
            .map(Parameter::getName)
            .toList();
    Object[] arguments = new Object[original.productArity()];
    Arrays.setAll(arguments, original::productElement);
    arguments[names.indexOf(parameter)] = value;
    return (T) construct(original.getClass(), arguments);
  }

  private static Constructor<?> primary(Class<?> type) {
    return Arrays.stream(type.getConstructors())
        .max(Comparator.comparingInt(Constructor::getParameterCount))
        .orElseThrow();
  }

  private static Method defaultOf(Class<?> type, int parameter) throws NoSuchMethodException {
    String name = "$lessinit$greater$default$" + (parameter + 1);
    return Arrays.stream(type.getDeclaredMethods())
        .filter(method -> method.getName().equals(name))
        .findAny()
        .orElseThrow(() -> new NoSuchMethodException(name));
  }
}
