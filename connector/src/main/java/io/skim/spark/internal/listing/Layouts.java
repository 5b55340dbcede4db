package io.skim.spark.internal.listing;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.layout.Layout;
import io.skim.spark.layout.Snapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import org.apache.spark.util.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The layouts that a table may have, and the choice among them. */
final class Layouts {
  static final String OPTION = "layout";

  private static final Logger LOG = LoggerFactory.getLogger(Layouts.class);

  /** A ServiceLoader does not promise to get past a failure. */
  private static final int MAX_FAILURES = 100;

  private final Layout hive = new HiveLayout();
  private final Layout stream = new StreamLayout();
  private final Map<String, Layout> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<String> failures = new ArrayList<>();

  /** Finds the plug-ins where Spark finds its data sources. */
  Layouts() {
    add(hive);
    add(stream);
    Iterator<Layout> plugins =
        ServiceLoader.load(Layout.class, Utils.getContextOrSparkClassLoader()).iterator();
    while (failures.size() < MAX_FAILURES) {
      try {
        if (!plugins.hasNext()) {
          break;
        }
        add(plugins.next());
      } catch (ServiceConfigurationError | LinkageError | RuntimeException e) {
        LOG.warn("Cannot load a layout plug-in, so it is left out: {}", e.toString(), e);
        failures.add(e.toString());
      }
    }
  }

  private void add(Layout layout) {
    String type = layout.getClass().getName();
    String name = Objects.requireNonNull(layout.name(), type + " has no name");
    Layout first = byName.putIfAbsent(name, layout);
    if (first != null) {
      throw new IllegalStateException(
          "%s has the name %s, which %s has taken"
              .formatted(type, name, first.getClass().getName()));
    }
  }

  /** Chooses the table's layout, and asks it for the table's files. */
  Listing.Origin load(Location table) {
    String name = table.options().get(OPTION);
    Layout layout = name == null ? claimant(table) : named(name);
    try {
      Snapshot snapshot = load(layout, table);
      if (name == null && snapshot instanceof FileIndexSnapshot builtIn) {
        ForeignTables foreign = new ForeignTables(table, failureNote());
        if (builtIn.fileIndex() instanceof DirectoryFileIndex listed) {
          foreign.refuseIn(listed);
        } else {
          foreign.refuseAtRoots();
        }
      }
      return new Listing.Origin(layout, snapshot, table.toString());
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }

  /** Fails if a plug-in says which files a table has, as a write would not tell it of its own. */
  void refuseWrite(Location table) {
    String name = table.options().get(OPTION);
    Layout chosen = name == null ? hive : named(name);
    for (Layout layout : byName.values()) {
      if (!layout.equals(hive)
          && !layout.equals(stream)
          && (layout.equals(chosen) || claims(layout, table))) {
        throw new IllegalArgumentException(
            "Cannot write to %s: it has layout %s, which skim only reads. Write with that format's own writer."
                .formatted(table, layout.name()));
      }
    }
  }

  private static Snapshot load(Layout layout, Location table) throws IOException {
    try {
      return Objects.requireNonNull(layout.load(table), "it gave no snapshot");
    } catch (IOException | RuntimeException | LinkageError e) {
      if (layout instanceof HiveLayout) {
        throw e;
      }
      throw new IllegalStateException(
          "Cannot read %s with layout %s: %s".formatted(table, layout.name(), reason(e)), e);
    }
  }

  private Layout named(String name) {
    Layout layout = byName.get(name);
    if (layout == null) {
      throw new IllegalArgumentException(
          "Cannot use option %s=%s: the layouts are %s.%s"
              .formatted(OPTION, name, String.join(", ", byName.keySet()), failureNote()));
    }
    return layout;
  }

  private Layout claimant(Location table) {
    List<Layout> claimants =
        byName.values().stream().filter(layout -> claims(layout, table)).toList();
    if (claimants.size() > 1) {
      throw new IllegalArgumentException(
          "Cannot read %s: the layouts %s each claim it. Choose one with the option %s."
              .formatted(
                  table,
                  String.join(" and ", claimants.stream().map(Layout::name).toList()),
                  OPTION));
    }
    return claimants.isEmpty() ? hive : claimants.get(0);
  }

  private static boolean claims(Layout layout, Location table) {
    try {
      return layout.claims(table);
    } catch (LinkageError e) {
      LOG.warn("Cannot load layout {}, so it is left out: {}", layout.name(), e.toString(), e);
      return false;
    } catch (IOException | RuntimeException e) {
      // To go on without it could return rows that it would have left out.
      throw new IllegalStateException(
          "Cannot tell whether %s has layout %s: %s. The option %s chooses without asking."
              .formatted(table, layout.name(), reason(e), OPTION),
          e);
    }
  }

  private String failureNote() {
    return failures.isEmpty() ? "" : " A plug-in failed to load: " + String.join("; ", failures);
  }

  private static String reason(Throwable failure) {
    return failure instanceof LinkageError || failure.getMessage() == null
        ? failure.toString()
        : failure.getMessage();
  }
}
