package io.skim.spark.internal.settings;

import io.skim.spark.internal.bridge.Scala;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.Objects;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The value of every {@link Setting} for one scan. */
public final class Settings implements Serializable {
  private static final long serialVersionUID = 1;

  private final EnumMap<Setting, Long> values = new EnumMap<>(Setting.class);

  /**
   * Takes each value from the read options, or else from the session.
   *
   * @throws IllegalArgumentException if one is not valid
   */
  public Settings(SQLConf session, CaseInsensitiveStringMap options) {
    for (Setting setting : Setting.values()) {
      values.put(setting, number(setting, session, options));
    }
  }

  /** A table's read options. */
  public static CaseInsensitiveStringMap options(HadoopFsRelation relation) {
    return new CaseInsensitiveStringMap(Scala.javaMap(relation.options()));
  }

  /** One switch, for callers that must not fail on a setting which is not theirs. */
  public static boolean isOn(Setting setting, SQLConf session, CaseInsensitiveStringMap options) {
    return number(setting, session, options) != 0;
  }

  /** A setting as it was given. */
  public static String text(Setting setting, SQLConf session, CaseInsensitiveStringMap options) {
    String option = options.get(setting.option());
    return option != null ? option : session.getConfString(setting.key(), setting.fallback);
  }

  /** One size or count. */
  public static long number(Setting setting, SQLConf session, CaseInsensitiveStringMap options) {
    String text = text(setting, session, options);
    long value = setting.type.parse(text);
    if (value < 0) {
      String name =
          options.containsKey(setting.option())
              ? "option " + setting.option()
              : "setting " + setting.key();
      throw new IllegalArgumentException(
          "Cannot use '%s' for %s: it must be %s.".formatted(text, name, setting.type.expected));
    }
    return value;
  }

  public boolean isOn(Setting setting) {
    return number(setting) != 0;
  }

  public int count(Setting setting) {
    return Math.toIntExact(number(setting));
  }

  public long number(Setting setting) {
    return Objects.requireNonNull(values.get(setting));
  }
}
