package io.skim.spark.internal.read;

import io.skim.internal.pages.decode.Rows;
import io.skim.spark.internal.compute.Kernel;
import io.skim.spark.internal.compute.ValuesVector;
import io.skim.spark.internal.expression.ReadSchema;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.vectorized.ColumnVectorUtils;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Gives the rows of a split that pass its filter, in batches, with the columns that are not stored.
 */
final class BatchCursor implements SplitCursor<ColumnarBatch> {
  private final ReadContext context;
  private final FileSplit split;
  private final SplitSource source;
  private final ColumnVector[] vectors;
  private final ScanBatch batch;
  private final @Nullable MetadataVector metadata;
  private @Nullable StoredColumns stored;
  private @Nullable GroupScan scan;
  private long firstRow;
  private boolean groupGaveRows;

  BatchCursor(ReadContext context, FileSplit split, SplitSource source) {
    this.context = context;
    this.split = split;
    this.source = source;
    ReadSchema schema = context.plan.schema();
    int capacity = context.plan.decoding().batchRows();
    int data = schema.data().size();
    int constants = schema.partitions().size() + (schema.metadata() == null ? 0 : 1);
    vectors = Arrays.copyOf(context.vectors, data + constants + context.functions.size());
    for (int i = 0; i < schema.partitions().size(); i++) {
      vectors[data + i] = constant(schema.partitions(), split.partitionValues(), i, capacity);
    }
    metadata =
        schema.metadata() == null
            ? null
            : new MetadataVector(schema.metadataFields(), split, capacity);
    if (metadata != null) {
      vectors[data + constants - 1] = metadata;
    }
    batch = new ScanBatch(vectors);
  }

  static ColumnVector constant(StructType fields, InternalRow values, int field, int capacity) {
    ConstantColumnVector vector =
        new ConstantColumnVector(capacity, fields.fields()[field].dataType());
    ColumnVectorUtils.populate(vector, values, field);
    return vector;
  }

  @Override
  public @Nullable ColumnarBatch next() throws IOException {
    while (scan != null || startGroup()) {
      Rows rows = Objects.requireNonNull(scan).next();
      if (rows != null) {
        groupGaveRows = true;
        return fill(rows);
      }
      context.count(Metric.ROW_GROUPS_SKIPPED, groupGaveRows ? 0 : 1);
      scan = null;
    }
    return null;
  }

  private boolean startGroup() throws IOException {
    // Before the next is fetched, so that the two are never in memory together.
    context.columns.start(null, split.partitionValues());
    SelectedGroup group = source.next(this::prepare);
    if (group == null) {
      return false;
    }
    firstRow = group.place().firstRow();
    groupGaveRows = false;
    scan = new GroupScan(context, group);
    scan.start(stored, split.partitionValues());
    return true;
  }

  private MessageType prepare(FileDialect dialect) {
    stored = context.stored(dialect);
    return stored.requested;
  }

  private ColumnarBatch fill(Rows rows) {
    batch.positions = rows;
    batch.setNumRows(rows.count);
    GroupColumns columns = context.columns;
    BitSet wanted = context.wanted;
    if (rows.count == 0) {
      return batch;
    } else if (context.plan.work().partial() != null) {
      // Here, where a file's fault is still told from an expression's.
      columns.load(wanted);
      return batch;
    }
    for (int column = wanted.nextSetBit(0); column >= 0; column = wanted.nextSetBit(column + 1)) {
      SparkColumns fromSpark = columns.untestedFromSpark(column);
      vectors[column] =
          fromSpark != null
              ? fromSpark.vector(column)
              : ((ValuesVector) context.vectors[column])
                  .show(columns, Objects.requireNonNull(context.slots.column(column)), rows);
    }
    if (metadata != null) {
      metadata.numberRows(firstRow, rows);
    }
    int at = vectors.length - context.functions.size();
    for (Kernel function : context.functions) {
      vectors[at++] = function.evaluate(columns, rows);
    }
    return batch;
  }
}
