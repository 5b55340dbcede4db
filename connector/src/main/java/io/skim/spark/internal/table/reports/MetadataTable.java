package io.skim.spark.internal.table.reports;

import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.table.SkimTable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** A table about a table: its files, its partitions, or how well its columns prune. */
public final class MetadataTable extends ReportTable {
  private static final String OPTION = "metadataTable";

  /** The metadata tables, each named in lower case. */
  public enum Kind {
    FILES,
    PARTITIONS,
    COLUMNS;

    /** The kind with a name, or null. */
    public static @Nullable Kind named(String name) {
      return Arrays.stream(values())
          .filter(kind -> kind.name().equalsIgnoreCase(name))
          .findAny()
          .orElse(null);
    }

    /** The kind that a read option asks for, or null if the table itself is wanted. */
    public static @Nullable Kind fromOptions(CaseInsensitiveStringMap options) {
      String name = options.get(OPTION);
      Kind kind = name == null ? null : named(name);
      if (name != null && kind == null) {
        throw new IllegalArgumentException(
            "Cannot use '%s' for option %s: it must be files, partitions or columns."
                .formatted(name, OPTION));
      }
      return kind;
    }
  }

  private final SkimTable table;
  private final Kind kind;
  private final List<String> tableName;

  /** A report on a table that SQL has no name for. */
  public MetadataTable(SkimTable table, Kind kind) {
    this(table, kind, List.of());
  }

  /** A report on a table, whose advice calls the table by the parts of a name. */
  public MetadataTable(SkimTable table, Kind kind, List<String> tableName) {
    this.table = table;
    this.kind = kind;
    this.tableName = List.copyOf(tableName);
  }

  @Override
  public String name() {
    return table.name() + "." + kind.name().toLowerCase(Locale.ROOT);
  }

  @Override
  Report report() {
    ScannedTable scanned = table.scanned(table.relation()).named(tableName);
    scanned.checkColumns();
    return switch (kind) {
      case FILES -> FileReports.files(scanned);
      case PARTITIONS -> FileReports.partitions(scanned);
      case COLUMNS -> ColumnReport.of(scanned);
    };
  }
}
