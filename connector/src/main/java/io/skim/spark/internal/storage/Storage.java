package io.skim.spark.internal.storage;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** A Hadoop configuration, with who is asking and the means to send it to executors. */
public final class Storage {
  /** The settings that can decide which bytes a path leads to, or who may read them. */
  private static final Pattern ACCESS =
      Pattern.compile(
          "(?i)^(fs|dfs|hadoop|google|ozone|alluxio)\\.|key|secret|token|credential|password|auth|crypt");

  /** Hadoop prints a path unescaped, so a password may hold "/" or "@". A port is no password. */
  private static final Pattern PASSWORD_IN_URI =
      Pattern.compile("(://[^/:@\\[\\s]*):(?:[^/\\n]*|(?!\\d*/)[^@\\s]*)@");

  private static final Set<String> OBJECT_STORES =
      Set.of("s3", "s3a", "gs", "abfs", "abfss", "wasb", "wasbs", "oss", "cosn");

  private final Configuration conf;
  private final String[] entries;
  private final String credentials;
  private @Nullable Broadcast<String[]> broadcast;

  private Storage(Configuration conf, String[] entries) {
    this.conf = conf;
    this.entries = entries;
    Map<String, String> access = new TreeMap<>();
    for (int i = 0; i < entries.length; i += 2) {
      if (!isDefault(conf, entries[i]) && ACCESS.matcher(entries[i]).find()) {
        access.put(entries[i], DigestUtils.sha256Hex(entries[i + 1]));
      }
    }
    this.credentials = DigestUtils.sha256Hex(access.toString());
  }

  /** The storage for a configuration; the previous one if it has the same, with its broadcast. */
  public static Storage of(Configuration conf, @Nullable Storage previous) {
    List<String> flat = new ArrayList<>();
    for (Map.Entry<String, String> entry : conf) {
      flat.add(entry.getKey());
      flat.add(entry.getValue());
    }
    String[] entries = flat.toArray(String[]::new);
    return previous != null && Arrays.equals(previous.entries, entries)
        ? previous
        : new Storage(conf, entries);
  }

  /** Hadoop adds files of defaults as its classes load, which must not look like a new user. */
  private static boolean isDefault(Configuration conf, String key) {
    String[] sources = conf.getPropertySources(key);
    return sources != null && sources.length == 1 && sources[0].endsWith("-default.xml");
  }

  /** The configuration. It is shared, so it must not be changed. */
  public Configuration conf() {
    return conf;
  }

  /** Tells apart users, and sets of credentials, without holding any secret. */
  public String scope() {
    try {
      return UserGroupInformation.getCurrentUser() + "/" + credentials;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The configuration as plain strings, which serialize many times faster than Hadoop's class. */
  public synchronized Broadcast<String[]> broadcast(SparkContext context) {
    if (broadcast == null) {
      broadcast = JavaSparkContext.fromSparkContext(context).broadcast(entries);
    }
    return broadcast;
  }

  /** Makes a task its own copy of a broadcast configuration. */
  public static Configuration restore(Broadcast<String[]> broadcast) {
    String[] entries = broadcast.value();
    Configuration conf = new Configuration(false);
    for (int i = 0; i < entries.length; i += 2) {
      conf.set(entries[i], entries[i + 1]);
    }
    return conf;
  }

  /** A path as plans and messages show it, without any password. */
  public static String display(Object path) {
    return PASSWORD_IN_URI.matcher(path.toString()).replaceAll("$1@");
  }

  /** The first of some paths, and how many follow. */
  public static String describe(List<?> paths) {
    String first = paths.isEmpty() ? "no paths" : display(paths.get(0));
    return paths.size() < 2 ? first : first + " and " + (paths.size() - 1) + " more";
  }

  /** The failure itself, or a copy if any message in it shows a password. */
  public static Throwable withoutPasswords(Throwable failure) {
    if (!PASSWORD_IN_URI.matcher(Utils.exceptionString(failure)).find()) {
      return failure;
    }
    Throwable copy =
        failure instanceof FileNotFoundException
            ? new FileNotFoundException(display(failure))
            : new IOException(display(failure));
    copy.setStackTrace(failure.getStackTrace());
    return failure.getCause() == null ? copy : copy.initCause(withoutPasswords(failure.getCause()));
  }

  /** Whether each read of the path is a request, which costs more than its bytes. */
  static boolean isObjectStore(Path path) {
    return OBJECT_STORES.contains(String.valueOf(path.toUri().getScheme()));
  }

  /** Whether reading the path costs processor time more than it costs waiting. */
  public static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }
}
