package io.skim.spark.internal.table.catalog;

import io.skim.spark.internal.storage.Storage;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.ConfigRedactor;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.internal.config.package$;

/** Keeps credentials out of a catalog's entries, which are plain text. */
public final class Credentials {
  /** Keys that hold a secret, and that Hadoop's or Spark's list may miss. */
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i)secret|password|passphrase|token$|credential$|fs\\.azure\\.sas\\.|refresh[._-]?token"
              + "|(access|account|private|encryption|sas|api)[._-]?key");

  /** Keys that name the class which fetches a secret, though those lists match them. */
  private static final Pattern PROVIDER_KEY =
      Pattern.compile("(credentials|token)\\.provider(\\.type)?$");

  private Credentials() {}

  /** Fails if one of the properties being set looks like a credential, or holds a password. */
  public static void refuse(Map<String, String> set, Configuration hadoop, SparkConf spark) {
    ConfigRedactor hadoopsList = new ConfigRedactor(hadoop);
    Pattern sparksList = spark.get(package$.MODULE$.SECRET_REDACTION_PATTERN()).pattern();
    set.forEach(
        (key, value) -> {
          boolean listed =
              SECRET_KEY.matcher(key).find()
                  || sparksList.matcher(key).find()
                  || !hadoopsList.redact(key, "").isEmpty()
                  || !hadoopsList.redact(key.toLowerCase(Locale.ROOT), "").isEmpty();
          if ((listed && !PROVIDER_KEY.matcher(key).find())
              || !Storage.display(value).equals(value)) {
            throw new IllegalArgumentException(
                "Cannot store %s in the catalog: it looks like a credential. Give it in the session's Hadoop configuration."
                    .formatted(key));
          }
        });
  }
}
