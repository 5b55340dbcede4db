package io.skim.spark.internal.read;

import io.skim.internal.filters.RowSelection;
import io.skim.spark.internal.expression.ReadSchema;
import java.io.IOException;
import java.util.Objects;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.vectorized.ColumnVectorUtils;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Decodes a split with Spark's vectorized decoder, and adds the columns that are not stored. */
final class BatchCursor implements SplitCursor<ColumnarBatch> {
  private final ReadContext context;
  private final SplitSource source;
  private final ColumnVector[] vectors;
  private final ColumnarBatch batch;
  private final @Nullable MetadataVector metadata;
  private @Nullable BatchDecoder decoder;
  private RowGroupPart part = new RowGroupPart(RowSelection.NONE, 0, null);

  BatchCursor(ReadContext context, FileSplit split, SplitSource source) {
    this.context = context;
    this.source = source;
    ReadSchema schema = context.plan.schema();
    int capacity = context.plan.decoding().batchRows();
    int stored = schema.data().size();
    metadata =
        schema.metadata() == null
            ? null
            : new MetadataVector(schema.metadataFields(), split, capacity);
    vectors = new ColumnVector[stored + schema.partitions().size() + (metadata == null ? 0 : 1)];
    for (int i = 0; i < schema.partitions().size(); i++) {
      vectors[stored + i] = constant(schema.partitions(), split.partitionValues(), i, capacity);
    }
    if (metadata != null) {
      vectors[vectors.length - 1] = metadata;
    }
    batch = new BorrowedBatch(vectors);
  }

  static ColumnVector constant(StructType fields, InternalRow values, int field, int capacity) {
    ConstantColumnVector vector =
        new ConstantColumnVector(capacity, fields.fields()[field].dataType());
    ColumnVectorUtils.populate(vector, values, field);
    return vector;
  }

  @Override
  public @Nullable ColumnarBatch next() throws IOException {
    if (part.rowsLeft() == 0 && !nextPart()) {
      return null;
    }
    int rows = (int) Math.min(part.rowsLeft(), context.plan.decoding().batchRows());
    if (decoder != null) {
      decoder.decode();
      rows = decoder.resultBatch().numRows();
    }
    if (metadata != null) {
      metadata.numberRows(part, rows);
    }
    part.take(rows);
    batch.setNumRows(rows);
    return batch;
  }

  private boolean nextPart() throws IOException {
    RowGroupPart next = source.next(this::prepare);
    if (next == null) {
      return false;
    }
    part = next;
    PageReadStore pages = part.pages;
    if (pages != null) {
      Objects.requireNonNull(decoder).load(pages);
      for (int i = 0; i < context.plan.schema().data().size(); i++) {
        vectors[i] = decoder.resultBatch().column(i);
      }
    }
    return true;
  }

  private MessageType prepare(FileDialect dialect) throws IOException {
    decoder = context.decoders.get(dialect, context.plan.schema().data());
    return decoder.requested();
  }

  /** A batch whose vectors belong to a decoder, which goes on to fill them from other files. */
  private static final class BorrowedBatch extends ColumnarBatch {
    BorrowedBatch(ColumnVector[] vectors) {
      super(vectors);
    }

    @Override
    public void close() {
      // The task closes its decoders.
    }
  }
}
