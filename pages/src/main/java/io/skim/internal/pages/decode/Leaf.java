package io.skim.internal.pages.decode;

import org.apache.parquet.column.ColumnDescriptor;

/**
 * A stored column, and how to decode it.
 *
 * @param nullBelow for a list, the definition level below which it is NULL. At that level it is
 *     empty.
 * @param keepsLevels whether {@link Values#levels} is wanted
 * @param chainsPages whether its writer may have let a DELTA_BYTE_ARRAY page rest on the one before
 */
public record Leaf(
    ColumnDescriptor column,
    Conversion conversion,
    int nullBelow,
    boolean keepsLevels,
    boolean chainsPages) {
  String name() {
    return String.join(".", column.getPath());
  }
}
