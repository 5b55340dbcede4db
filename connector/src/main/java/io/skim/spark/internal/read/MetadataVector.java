package io.skim.spark.internal.read;

import io.skim.internal.pages.decode.Rows;
import io.skim.spark.internal.expression.FileMetadata;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** The {@code _metadata} column of a split: constants, but for the row index. */
final class MetadataVector extends ConstantColumnVector {
  private final ColumnVector[] children;
  private @Nullable OnHeapColumnVector rowIndexes;

  MetadataVector(StructType fields, FileSplit split, int capacity) {
    super(capacity, fields);
    InternalRow values = FileMetadata.row(fields, split.file(), split.start(), split.length());
    children = new ColumnVector[fields.size()];
    for (int i = 0; i < children.length; i++) {
      if (fields.fields()[i].name().equals(FileMetadata.ROW_INDEX)) {
        rowIndexes = new OnHeapColumnVector(capacity, DataTypes.LongType);
        children[i] = rowIndexes;
      } else {
        children[i] = BatchCursor.constant(fields, values, i, capacity);
      }
    }
  }

  /** Sets the row indexes for some rows of a row group that starts at a row of the file. */
  void numberRows(long firstRow, Rows rows) {
    for (int i = 0; rowIndexes != null && i < rows.count; i++) {
      rowIndexes.putLong(i, firstRow + rows.first + rows.positions[i]);
    }
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }

  @Override
  public void close() {
    // It holds nothing but heap.
  }
}
