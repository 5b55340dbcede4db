package io.skim.spark.internal.storage;

import io.skim.spark.internal.bridge.Scala;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.AnalysisException;

/** Keeps a password in a URI out of errors. Hadoop's and Spark's own quote the path whole. */
public final class Passwords {
  private Passwords() {}

  /** Runs an action, and hides any password in what it throws. */
  public static <T> T hiddenIn(Supplier<T> action) {
    try {
      return action.get();
    } catch (Exception e) {
      Throwable hidden = Storage.withoutPasswords(e);
      if (!hidden.equals(e)
          && e instanceof AnalysisException spark
          && spark.errorClass().isDefined()) {
        // Jobs catch this one by its class and its condition, such as PATH_NOT_FOUND.
        Map<String, String> parameters = new HashMap<>(spark.getMessageParameters());
        parameters.replaceAll((name, value) -> Storage.display(value));
        hidden = new AnalysisException(spark.errorClass().get(), Scala.map(parameters));
      }
      throw Scala.raise(hidden);
    }
  }
}
