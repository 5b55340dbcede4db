package io.skim.spark.internal.listing;

/** After a refresh, a table's files cannot be read as the columns that it was loaded with. */
public final class ColumnsChangedException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  ColumnsChangedException(Location table, String what) {
    super("Cannot read %s: %s changed since it was loaded. Load it again.".formatted(table, what));
  }
}
