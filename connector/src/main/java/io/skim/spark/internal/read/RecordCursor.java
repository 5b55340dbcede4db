package io.skim.spark.internal.read;

import io.skim.internal.filters.RowSelection;
import io.skim.internal.pages.RowGroup;
import io.skim.spark.internal.expression.FileMetadata;
import io.skim.spark.internal.expression.ReadSchema;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.api.InitContext;
import org.apache.parquet.hadoop.api.ReadSupport;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Decodes a split row by row with parquet-java, where Spark would not vectorize either. */
final class RecordCursor implements SplitCursor<InternalRow> {
  private record Decoder(
      MessageType requested, MessageColumnIO columns, RecordMaterializer<InternalRow> rows) {}

  private final ReadContext context;
  private final SplitSource source;
  private final InternalRow metadata;
  private final int rowIndexField;
  private final InternalRow constants;
  private final JoinedRow row = new JoinedRow();
  private @Nullable Decoder decoder;
  private @Nullable RecordReader<InternalRow> records;

  // The number in the file of the next row, and of the row after its row group.
  private long rowIndex;
  private long groupEnd;

  RecordCursor(ReadContext context, FileSplit split, SplitSource source) {
    this.context = context;
    this.source = source;
    ReadSchema schema = context.plan.schema();
    StructType fields = schema.metadataFields();
    Option<Object> field = fields.getFieldIndex(FileMetadata.ROW_INDEX);
    this.rowIndexField = field.isDefined() ? (Integer) field.get() : -1;
    this.metadata = FileMetadata.row(fields, split.file(), split.start(), split.length());
    this.constants =
        schema.metadata() == null
            ? split.partitionValues()
            : new JoinedRow(
                split.partitionValues(), new GenericInternalRow(new Object[] {metadata}));
  }

  @Override
  public @Nullable InternalRow next() throws IOException {
    if (rowIndex == groupEnd && !nextGroup()) {
      return null;
    }
    if (rowIndexField >= 0) {
      metadata.setLong(rowIndexField, rowIndex);
    }
    rowIndex++;
    try {
      return row.apply(records == null ? InternalRow.empty() : records.read(), constants);
    } catch (RuntimeException e) {
      // Spark's row reader fails with this cause, and jobs look for it.
      throw new ParquetDecodingException("a row cannot be decoded: " + e.getMessage(), e);
    }
  }

  private boolean nextGroup() throws IOException {
    SelectedGroup next = source.next(this::prepare);
    if (next == null) {
      return false;
    }
    // parquet-java's record reader can lose step between columns when it skips pages.
    long rows = next.place().rows();
    context.count(Metric.ROWS_SKIPPED_BY_INDEX, next.rows().count() - rows);
    rowIndex = next.place().firstRow();
    groupEnd = rowIndex + rows;
    RowGroup group = next.group();
    if (group != null) {
      Decoder own = Objects.requireNonNull(decoder);
      PageReadStore pages = group.read(own.requested(), RowSelection.all(rows)).store();
      records = own.columns().getRecordReader(pages, own.rows());
    }
    return true;
  }

  private MessageType prepare(FileDialect dialect) {
    if (decoder == null) {
      Configuration conf = context.conf();
      conf.set(
          ParquetReadSupport.SPARK_ROW_REQUESTED_SCHEMA(), context.plan.schema().data().json());
      ParquetReadSupport support =
          new ParquetReadSupport(
              Option.apply(dialect.int96Zone()),
              false,
              dialect.datetimeRebase(),
              dialect.int96Rebase());
      ReadSupport.ReadContext read =
          support.init(new InitContext(conf, Map.of(), dialect.schema()));
      MessageType requested = read.getRequestedSchema();
      boolean strict = conf.getBoolean("parquet.strict.typing", true);
      decoder =
          new Decoder(
              requested,
              new ColumnIOFactory(dialect.createdBy())
                  .getColumnIO(requested, dialect.schema(), strict),
              support.prepareForRead(conf, Map.of(), dialect.schema(), read));
    }
    return decoder.requested();
  }
}
