package io.skim.spark.internal.read;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.RowSelection;
import io.skim.internal.filters.Verdict;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.pages.RowGroup;
import io.skim.spark.internal.expression.ReadSchema;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.parquet.schema.MessageType;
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

  /** After each probe that does not pay, this many times more row groups go without one. */
  private static final int PAUSE_GROWTH = 4;

  private static final int MAX_PAUSE = 256;

  private final List<ScanColumn> columns;
  private final StructType data;
  private final Decoders decoders;
  private int pause = 1;
  private int groupsToPass;

  /** A probe for a filter on some columns, in a scan that reads some data. */
  RowProbe(List<ScanColumn> columns, StructType data, Decoders decoders) {
    this.columns = columns;
    this.data = data;
    this.decoders = decoders;
  }

  /** Those of the rows that may pass the predicate, in a scan of some of the file's columns. */
  RowSelection narrow(
      RowGroup group,
      FileDialect dialect,
      MessageType scanned,
      Predicate predicate,
      RowSelection rows)
      throws IOException {
    Predicate tested = predicate.map(leaf -> isWorthTesting(leaf) ? leaf : Constant.OPAQUE);
    if (!tested.canSkip()) {
      return rows;
    }
    if (groupsToPass > 0) {
      groupsToPass--;
      return rows;
    }
    int[] fields =
        tested.leaves().stream()
            .mapToInt(leaf -> column(leaf).ordinals().get(0))
            .sorted()
            .distinct()
            .toArray();
    if (fields.length == data.size()) {
      return rows;
    }
    StructType probed =
        ReadSchema.struct(Arrays.stream(fields).mapToObj(at -> data.fields()[at]).toList());
    BatchDecoder decoder = decoders.get(dialect, probed);
    double share = group.size(decoder.requested()) / (group.size(scanned) + 1.0);
    if (share > MAX_SHARE) {
      return rows;
    }
    RowGroup.Pages pages = group.read(decoder.requested(), rows);
    decoder.load(pages.store());
    return pages.rows().andThen(passing(decoder, tested, fields, 1 - MIN_GAIN * share));
  }

  /**
   * The places, among the rows that the decoder gives, of those that are worth reading.
   *
   * @param affordable the share of the rows that may be kept if the probe is to break even
   */
  private RowSelection passing(
      BatchDecoder decoder, Predicate tested, int[] fields, double affordable) throws IOException {
    RowSelection.Builder passing = new RowSelection.Builder();
    long seen = 0;
    long kept = 0;
    long end = -MIN_GAP;
    while (decoder.decode()) {
      BitSet matching = match(tested, decoder.resultBatch(), fields);
      for (int i = matching.nextSetBit(0); i >= 0; i = matching.nextSetBit(i + 1)) {
        long place = seen + i;
        passing.add(place - end < MIN_GAP ? end : place, place + 1);
        // Starting a new range costs about as much as decoding a gap.
        kept += Math.min(place - end + 1, MIN_GAP);
        end = place + 1;
      }
      seen += decoder.resultBatch().numRows();
      if ((seen >= TRIAL_ROWS || decoder.isIdle()) && kept > MIN_GAP + seen * affordable / 2) {
        groupsToPass = pause;
        pause = Math.min(PAUSE_GROWTH * pause, MAX_PAUSE);
        return passing.add(seen, Long.MAX_VALUE).build();
      }
    }
    pause = 1;
    return passing.build();
  }

  /** The rows of a batch that may pass. */
  private BitSet match(Predicate tested, ColumnarBatch batch, int[] fields) {
    int rows = batch.numRows();
    return tested.fold(
        verdict -> {
          BitSet matching = new BitSet(rows);
          matching.set(0, rows, verdict != Verdict.NONE);
          return matching;
        },
        leaf -> {
          int field = Arrays.binarySearch(fields, column(leaf).ordinals().get(0));
          return VectorMatcher.match(column(leaf), leaf.match().may(), batch.column(field), rows);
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
    return columns.get(leaf.column()) instanceof ScanColumn.Data
        && !leaf.match().may().keys().isAll();
  }

  private ScanColumn.Data column(Predicate.Leaf leaf) {
    return (ScanColumn.Data) columns.get(leaf.column());
  }
}
