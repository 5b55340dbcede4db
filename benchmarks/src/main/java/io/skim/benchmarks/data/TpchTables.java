package io.skim.benchmarks.data;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Date;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The TPC-H tables at scale 1, in the generator's row order, written with Spark's defaults. */
public record TpchTables(Path directory) implements Tables {
  private static final double SCALE = 1;
  private static final Set<String> LARGE = Set.of("lineitem", "orders");
  private static final int FILES_OF_A_LARGE_TABLE = 8;

  public static TpchTables in(Path data) {
    return new TpchTables(data.resolve("tpch-1"));
  }

  @Override
  public List<String> names() {
    return TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
  }

  @Override
  public void generate(SparkSession spark) throws IOException {
    for (String name : names()) {
      Generated.once(
          table(name), path -> Generated.defaultWriter(rows(spark, name)).parquet(path.toString()));
    }
  }

  private static Dataset<Row> rows(SparkSession spark, String name) {
    StructType schema = new StructType();
    for (TpchColumn<?> column : TpchTable.getTable(name).getColumns()) {
      schema = schema.add(column.getColumnName(), type(column));
    }
    int files = LARGE.contains(name) ? FILES_OF_A_LARGE_TABLE : 1;
    JavaRDD<Row> rows =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(IntStream.rangeClosed(1, files).boxed().toList(), files)
            .flatMap(part -> part(TpchTable.getTable(name), part, files));
    return spark.createDataFrame(rows, schema);
  }

  private static <E extends TpchEntity> Iterator<Row> part(
      TpchTable<E> table, int part, int parts) {
    List<TpchColumn<E>> columns = table.getColumns();
    return StreamSupport.stream(table.createGenerator(SCALE, part, parts).spliterator(), false)
        .map(row -> RowFactory.create(columns.stream().map(each -> value(each, row)).toArray()))
        .iterator();
  }

  private static DataType type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> DataTypes.LongType;
      case INTEGER -> DataTypes.IntegerType;
      case DATE -> DataTypes.DateType;
      case DOUBLE -> DataTypes.createDecimalType(12, 2);
      case VARCHAR -> DataTypes.StringType;
    };
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E row) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(row);
      case INTEGER -> column.getInteger(row);
      case DATE -> Date.valueOf(LocalDate.ofEpochDay(column.getDate(row)));
      case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(row) * 100), 2);
      case VARCHAR -> column.getString(row);
    };
  }
}
