package io.skim.spark.internal.plan;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.read.ReducingReaderFactory;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.jspecify.annotations.Nullable;

/**
 * What a few files show of a column's values, which footers do not tell.
 *
 * @param distinct about how many values they hold between them
 * @param shared the chance that a value of one file is in another
 */
public record ValueSample(double distinct, double shared) {
  /** Of each file only the least so many hashes are kept, which are a fair sample of its values. */
  private static final int HASHES = 256;

  /** A task stops after so many values, whatever the size of its file. */
  private static final long MAX_VALUES = 20_000_000;

  /** Reads one file, and gives a row that holds the least hashes of each column. */
  record Hashing(List<Expression> columns) implements ReducingReaderFactory.Reducer {
    @Override
    public List<InternalRow> reduce(PartitionReader<InternalRow> rows) throws IOException {
      List<XxHash64> hashes =
          columns.stream().map(column -> new XxHash64(Scala.seq(List.of(column)), 0L)).toList();
      List<TreeSet<Long>> least = columns.stream().map(column -> new TreeSet<Long>()).toList();
      for (long read = 0; read < MAX_VALUES && rows.next(); read += columns.size()) {
        InternalRow row = rows.get();
        for (int i = 0; i < columns.size(); i++) {
          if (columns.get(i).eval(row) != null) {
            offer(least.get(i), (Long) hashes.get(i).eval(row));
          }
        }
      }
      return List.of(
          new GenericInternalRow(
              least.stream()
                  .map(own -> own.stream().mapToLong(Long::longValue).toArray())
                  .toArray()));
    }
  }

  private static void offer(TreeSet<Long> least, long hash) {
    if ((least.size() < HASHES || hash < least.last())
        && least.add(hash)
        && least.size() > HASHES) {
      least.pollLast();
    }
  }

  /** A column's sample from the rows that {@link Hashing} gave, or null if they do not tell. */
  static @Nullable ValueSample of(List<InternalRow> rows, int column) {
    List<long[]> files =
        rows.stream().map(row -> (long[]) ((GenericInternalRow) row).values()[column]).toList();
    TreeSet<Long> all = new TreeSet<>();
    long asked = 0;
    long found = 0;
    for (int one = 0; one < files.size(); one++) {
      for (long hash : files.get(one)) {
        offer(all, hash);
        for (int other = 0; other < files.size(); other++) {
          long[] hashes = files.get(other);
          // Of a hash above those that a file kept, nothing is known.
          if (other != one && (hashes.length < HASHES || hash <= hashes[HASHES - 1])) {
            asked++;
            found += Arrays.binarySearch(hashes, hash) >= 0 ? 1 : 0;
          }
        }
      }
    }
    if (asked == 0) {
      return null;
    }
    double covered = ((double) all.last() - (double) Long.MIN_VALUE) / Math.pow(2, Long.SIZE);
    return new ValueSample(
        all.size() < HASHES ? all.size() : (HASHES - 1) / covered, (double) found / asked);
  }
}
