package io.skim.spark.internal.read;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Verdict;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumn;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Late materialization: decodes a filter's columns first, to find the rows for which the others are
 * worth fetching. Where that does not pay it gives up early, and tries less and less often.
 */
final class RowProbe {
  /** The filter's columns may be at most this share of what the scan decodes. */
  private static final double MAX_SHARE = 0.7;

  /** A probe pays if it saves this many times what it costs. */
  private static final double MIN_GAIN = 1.2;

  /** A shorter run of failing rows is cheaper to decode than to skip. */
  private static final int MIN_GAP = 128;

  /** A probe is judged once it has seen this many rows, and at its end. */
  private static final int TRIAL_ROWS = 32_768;

  private static final int MAX_PAUSE = 256;

  private final ReadContext context;
  private int pause = 1;
  private int groupsToPass;

  RowProbe(ReadContext context) {
    this.context = context;
  }

  /** Those of the rows that may pass the predicate. */
  KeySet narrow(RowGroup group, Predicate predicate, KeySet rows) throws IOException {
    Predicate tested = predicate.map(leaf -> isWorthTesting(leaf) ? leaf : Constant.OPAQUE);
    if (!tested.canSkip()) {
      return rows;
    }
    if (groupsToPass > 0) {
      groupsToPass--;
      return rows;
    }
    List<Integer> fields =
        tested.leaves().stream()
            .map(leaf -> column(leaf.column()).ordinals().get(0))
            .sorted()
            .distinct()
            .toList();
    StructType data = context.plan.schema().data();
    if (fields.size() == data.size()) {
      return rows;
    }
    StructType probed = ReadSchema.struct(fields.stream().map(at -> data.fields()[at]).toList());
    BatchDecoder decoder = context.decoders.get(group.dialect(), probed);
    double share = group.size(decoder.requested()) / (group.size(group.scanned()) + 1.0);
    if (share > MAX_SHARE) {
      return rows;
    }
    decoder.load(group.read(decoder.requested(), rows));
    return probe(decoder, tested, fields, rows, 1 - MIN_GAIN * share);
  }

  private KeySet probe(
      BatchDecoder decoder, Predicate tested, List<Integer> fields, KeySet rows, double affordable)
      throws IOException {
    KeySet.Builder passing = Rows.builder();
    Rows.Cursor numbers = new Rows.Cursor(rows);
    long seen = 0;
    long kept = 0;
    long start = 0;
    long end = -MIN_GAP;
    while (decoder.decode()) {
      BitSet matching = match(tested, decoder.resultBatch(), fields);
      for (int i = matching.nextSetBit(0); i >= 0; i = matching.nextSetBit(i + 1)) {
        long row = numbers.at(seen + i);
        if (row - end >= MIN_GAP) {
          passing.add(Key.of(start), Key.of(end));
          start = row;
        }
        // A new run costs about as much as decoding a gap.
        kept += Math.min(row - end + 1, MIN_GAP);
        end = row + 1;
      }
      seen += decoder.resultBatch().numRows();
      if ((seen >= TRIAL_ROWS || decoder.isIdle()) && kept > MIN_GAP + seen * affordable / 2) {
        groupsToPass = pause;
        pause = Math.min(4 * pause, MAX_PAUSE);
        passing.add(Key.of(start), Key.of(end)).add(Key.of(numbers.at(seen - 1) + 1), null);
        return passing.build().intersect(rows);
      }
    }
    pause = 1;
    return passing.add(Key.of(start), Key.of(end)).build().intersect(rows);
  }

  /** The rows of a batch that may pass. */
  private BitSet match(Predicate tested, ColumnarBatch batch, List<Integer> fields) {
    int rows = batch.numRows();
    return tested.fold(
        verdict -> {
          BitSet matching = new BitSet(rows);
          matching.set(0, rows, verdict != Verdict.NONE);
          return matching;
        },
        leaf -> {
          ScanColumn.Data column = column(leaf.column());
          int field = fields.indexOf(column.ordinals().get(0));
          return VectorMatcher.match(column, leaf.match().may(), batch.column(field), rows);
        },
        (left, right) -> {
          left.and(right);
          return left;
        },
        (left, right) -> {
          left.or(right);
          return left;
        });
  }

  /** IS NOT NULL comes with every comparison and join, and seldom drops a long run of rows. */
  private boolean isWorthTesting(Predicate.Leaf leaf) {
    return context.plan.filter().columns().get(leaf.column()) instanceof ScanColumn.Data
        && !leaf.match().may().keys().isAll();
  }

  private ScanColumn.Data column(int number) {
    return (ScanColumn.Data) context.plan.filter().columns().get(number);
  }
}
