package io.skim.spark.internal.plan;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.compute.aggregate.PartialAggregate;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.listing.Listing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** How a table's rows are divided among its files by a hash of some columns. */
public record Buckets(List<String> columns, int count) {
  /** Stricter than Spark's reader, which would take any export's data_1.parquet for bucket 1. */
  private static final Pattern FILE_NAME = Pattern.compile("part-[^_]*_(\\d{5,6})\\.");

  /** A table's buckets, or null if it has none that a scan can use. */
  public static @Nullable Buckets of(HadoopFsRelation table, SQLConf conf) {
    BucketSpec spec = Scala.orNull(table.bucketSpec());
    if (spec == null || !conf.bucketingEnabled()) {
      return null;
    }
    List<String> columns = Scala.list(spec.bucketColumnNames());
    StructType data = table.dataSchema();
    // A scan may read only some fields of a nested column, and those have another hash.
    boolean plain =
        columns.stream()
            .allMatch(
                name ->
                    data.getFieldIndex(name).isDefined()
                        && Keys.typeOf(data.apply(name).dataType()) != null);
    return plain ? new Buckets(List.copyOf(columns), spec.numBuckets()) : null;
  }

  /**
   * Where each of the columns is in a scan's output, or null if the scan does not give them all.
   */
  public @Nullable List<Integer> positions(ScanSpec spec) {
    PartialAggregate partial = spec.work().partial();
    List<Integer> positions = new ArrayList<>();
    for (String name : columns) {
      if (!(spec.schema().reference(List.of(name)) instanceof BoundReference column)) {
        return null;
      }
      int position =
          partial == null
              ? spec.work().unwanted().get(column.ordinal()) ? -1 : column.ordinal()
              : partial.groups().stream()
                  .map(group -> group instanceof BoundReference own ? own.ordinal() : -1)
                  .toList()
                  .indexOf(column.ordinal());
      if (position < 0) {
        return null;
      }
      positions.add(position);
    }
    return positions;
  }

  /** Spark's name for this division, given the expressions that stand for the columns. */
  public HashPartitioning partitioning(List<Expression> keys) {
    return CaseClasses.construct(HashPartitioning.class, Scala.seq(keys), count);
  }

  /** Whether each file is named as Spark's writer names one of these buckets. */
  public boolean fit(Listing listing) {
    return IntStream.range(0, listing.files())
        .map(file -> of(listing.status(file)))
        .allMatch(bucket -> bucket >= 0 && bucket < count);
  }

  /** The bucket that a file's name gives, or -1. */
  static int of(FileStatus file) {
    Matcher name = FILE_NAME.matcher(file.getPath().getName());
    return name.lookingAt() ? Integer.parseInt(name.group(1)) : -1;
  }

  /**
   * Those of some files whose bucket can hold a passing row. Only the tests count that Spark's
   * reader skips buckets by: nothing checks that a file holds the rows that its name claims.
   */
  int[] prune(Listing listing, int[] files, ScanSpec spec) {
    if (columns.size() > 1
        || !(spec.schema().reference(columns) instanceof BoundReference column)) {
      return files;
    }
    Expression hash =
        partitioning(List.of(new BoundReference(0, column.dataType(), true)))
            .partitionIdExpression();
    BitSet kept = all();
    spec.filters().forEach(filter -> kept.and(passing(filter, column, hash)));
    if (kept.cardinality() == count) {
      return files;
    }
    return Arrays.stream(files).filter(file -> kept.get(of(listing.status(file)))).toArray();
  }

  private BitSet passing(Expression test, BoundReference column, Expression hash) {
    if (test instanceof And || test instanceof Or) {
      BitSet buckets = test instanceof And ? all() : new BitSet();
      Consumer<BitSet> join = test instanceof And ? buckets::and : buckets::or;
      Trees.topmost(test, node -> node.getClass() != test.getClass())
          .forEach(part -> join.accept(passing(part, column, hash)));
      return buckets;
    }
    List<@Nullable Object> values = values(test, column);
    if (values == null) {
      return all();
    }
    BitSet buckets = new BitSet();
    values.forEach(
        value -> buckets.set((Integer) hash.eval(new GenericInternalRow(new Object[] {value}))));
    return buckets;
  }

  /** The only values of the column that can pass a test, or null if they are not listed. */
  private static @Nullable List<@Nullable Object> values(Expression test, BoundReference column) {
    List<Expression> operands = Trees.children(test);
    if (operands.isEmpty()
        || !(operands.remove(0) instanceof BoundReference subject)
        || subject.ordinal() != column.ordinal()
        || !operands.stream().allMatch(Literal.class::isInstance)) {
      return null;
    }
    List<@Nullable Object> values = new ArrayList<>();
    if (test instanceof InSet set) {
      values.addAll(Scala.list(set.hset()));
    } else if (test instanceof IsNull) {
      values.add(null);
    } else if (test instanceof EqualTo || test instanceof EqualNullSafe || test instanceof In) {
      operands.forEach(operand -> values.add(((Literal) operand).value()));
    } else {
      return null;
    }
    return values;
  }

  private BitSet all() {
    BitSet all = new BitSet();
    all.set(0, count);
    return all;
  }

  @Override
  public String toString() {
    return count + " by " + String.join(", ", columns);
  }
}
