package io.skim.spark.internal.bridge;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.List$;
import scala.collection.immutable.Map$;

/**
 * Converts between Java's collections and Scala's. Spark's {@code Seq} is another interface on 2.12
 * than on 2.13, so these take the supertype of both and give a subtype of both.
 */
public final class Scala {
  private Scala() {}

  public static <T> List<T> list(scala.collection.Iterable<? extends T> items) {
    List<T> list = new ArrayList<>();
    for (Iterator<? extends T> each = items.iterator(); each.hasNext(); ) {
      list.add(each.next());
    }
    return list;
  }

  public static <T> scala.collection.immutable.List<T> seq(List<? extends T> items) {
    scala.collection.immutable.List<T> seq = nil();
    for (int i = items.size() - 1; i >= 0; i--) {
      seq = new scala.collection.immutable.$colon$colon<>(items.get(i), seq);
    }
    return seq;
  }

  public static <T> scala.collection.immutable.List<T> nil() {
    return List$.MODULE$.empty();
  }

  public static <K, V> Map<K, V> javaMap(scala.collection.Map<K, V> entries) {
    Map<K, V> map = new LinkedHashMap<>();
    for (Iterator<Tuple2<K, V>> each = entries.iterator(); each.hasNext(); ) {
      Tuple2<K, V> entry = each.next();
      map.put(entry._1(), entry._2());
    }
    return map;
  }

  @SuppressWarnings("unchecked") // Scala 2.13's signature loses the type arguments
  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    scala.collection.immutable.Map<K, V> map = Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : entries.entrySet()) {
      Object larger = map.updated(entry.getKey(), entry.getValue());
      map = (scala.collection.immutable.Map<K, V>) larger;
    }
    return map;
  }

  /** Read options in the form that Spark's file sources take. */
  public static scala.collection.immutable.Map<String, String> options(Map<String, String> given) {
    return CaseInsensitiveMap$.MODULE$.apply(map(given));
  }

  /** Spark's options with their keys in the user's case, which Hadoop's settings need. */
  public static Map<String, String> asGiven(
      scala.collection.immutable.Map<String, String> options) {
    return javaMap(
        options instanceof CaseInsensitiveMap<String> folded ? folded.originalMap() : options);
  }

  public static <T> @Nullable T orNull(Option<T> option) {
    return option.isDefined() ? option.get() : null;
  }

  /** Throws any exception, as Scala does, so that callers catch what Spark's reader throws. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException raise(Throwable failure) throws E {
    throw (E) failure;
  }
}
