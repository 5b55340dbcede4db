package io.skim.spark.internal.table;

import io.skim.spark.internal.bridge.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.connector.catalog.CatalogV2Implicits;
import org.apache.spark.sql.connector.expressions.Transform;
import org.jspecify.annotations.Nullable;

/**
 * What a catalog says of how its table's rows are spread over files.
 *
 * @param partitionColumns count only while the table has no files, whose directories would say
 */
public record Declaration(List<String> partitionColumns, @Nullable BucketSpec buckets) {
  public static Declaration of(CatalogTable table) {
    return new Declaration(
        Scala.list(table.partitionColumnNames()), Scala.orNull(table.bucketSpec()));
  }

  /** Fails, as Spark's catalog does, on a transform such as {@code days(ts)}. */
  public static Declaration of(Transform[] partitioning) {
    var parts =
        new CatalogV2Implicits.TransformHelper(Scala.seq(List.of(partitioning)))
            .convertTransforms();
    return new Declaration(Scala.list(parts._1()), Scala.orNull(parts._2()));
  }
}
