package io.skim.internal.footer;

import static io.skim.internal.footer.ChunkStatistics.ABSENT;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.Summaries;
import io.skim.internal.footer.StoredType.Physical;
import io.skim.internal.footer.ValueType.Family;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides what the statistics of one column prove, in files of one schema and writer. Chunks and
 * pages pass through the same checks. Not safe for many threads.
 */
final class ColumnEvidence {
  private final ColumnRequest column;
  private final FileSchema.Leaf leaf;
  private final @Nullable KeyCodec codec;
  private final boolean readable;
  private final boolean declaresOrder;
  private final boolean boundsHold;
  private final boolean checkedWriter;
  private final boolean countsEveryNull;
  private final boolean overcountsNulls;
  private final boolean overstatesBounds;
  private final boolean mergesBoundsWrongly;
  private final boolean misordersDictionaries;
  private final int cutsMaxAt;
  private final boolean boundsCoverNaN;

  ColumnEvidence(ColumnRequest column, FileSchema schema, int leafNumber, Writer writer) {
    FileSchema.Leaf stored = schema.leaves().get(leafNumber);
    StoredType type = stored.type();
    this.column = column;
    this.leaf = stored;
    boolean modern =
        writer.calendar() == Writer.Calendar.MODERN
            || (writer.calendar() == Writer.Calendar.UNSTATED && column.modernCalendar());
    this.codec = KeyCodec.between(type, column.type(), !modern);
    Family family = column.type().family();
    // Spark fails on a column that it cannot read as the query's type. Its NULL counts are ignored
    // too, as a skip or an answer from them would hide that failure.
    this.readable =
        codec != null
            || (family == Family.TIMESTAMP && type.physical() == Physical.INT96)
            || (family == Family.COLLATED && type.physical() == Physical.BYTE_ARRAY);
    List<Application> writers = writer.applications();
    this.declaresOrder = writer.declaresOrder(leafNumber, type);
    this.boundsHold = writers.stream().allMatch(each -> each.boundsHold(type));
    this.checkedWriter = writers.stream().allMatch(Application::isChecked);
    this.countsEveryNull = writers.stream().allMatch(each -> each.countsEveryNull(stored));
    this.overcountsNulls = writers.stream().anyMatch(Application::overcountsNulls);
    this.overstatesBounds = writers.stream().anyMatch(each -> each.overstatesBounds(type));
    this.mergesBoundsWrongly = writers.stream().anyMatch(each -> each.mergesBoundsWrongly(type));
    this.misordersDictionaries = writers.stream().anyMatch(Application::misordersDictionaries);
    this.cutsMaxAt = writers.stream().mapToInt(Application::cutsMaxAt).min().orElseThrow();
    this.boundsCoverNaN = writer.boundsCoverNaN(leafNumber);
  }

  @Nullable KeyCodec codec() {
    return codec;
  }

  Key.Kind kind() {
    return column.type().kind();
  }

  /**
   * Records what the statistics prove about a container of the given rows.
   *
   * @return false, with nothing recorded, if they contradict themselves or the row count
   */
  boolean summarize(ChunkStatistics chunk, long rows, Summaries out, int container) {
    if (chunk.has(ChunkStatistics.CONTRADICTED)
        || chunk.nulls > (leaf.nullable() ? rows : 0)
        || (chunk.nulls == rows && hasBounds(chunk))) {
      return false;
    }
    if (codec != null && trustsBounds(chunk) && !bounds(codec, chunk, out, container)) {
      return false;
    }
    boolean counted =
        countsEveryNull && (overcountsNulls ? chunk.nulls == 0 : chunk.nulls != ABSENT);
    if (readable && (counted || !leaf.nullable())) {
      out.setNulls(container, Math.max(chunk.nulls, 0), rows);
    }
    return true;
  }

  /**
   * Whether a chunk's bloom filter or dictionary holds the values that its statistics say are
   * there.
   *
   * @param mayHold tests a plain-encoded value
   */
  boolean holdsBounds(ChunkStatistics chunk, long rows, Predicate<byte[]> mayHold) {
    Summaries known = new Summaries(kind(), 1);
    summarize(chunk, rows, known, 0);
    if ((known.isMinExact(0) && denies(mayHold, known.min(0)))
        || (known.isMaxExact(0) && denies(mayHold, known.max(0)))) {
      return false;
    }
    // Other writers' bounds are seldom known to be exact, but one of the two nearly always is.
    return checkedWriter
        || chunk.minLength == ABSENT
        || chunk.maxLength <= 0
        || chunk.has(ChunkStatistics.MIN_INEXACT | ChunkStatistics.MAX_INEXACT)
        || mayHold.test(Arrays.copyOfRange(chunk.data, chunk.minAt, chunk.minAt + chunk.minLength))
        || mayHold.test(Arrays.copyOfRange(chunk.data, chunk.maxAt, chunk.maxAt + chunk.maxLength));
  }

  private boolean denies(Predicate<byte[]> mayHold, @Nullable Key value) {
    List<byte[]> encodings = codec == null || value == null ? null : codec.encodings(value);
    return encodings != null && encodings.stream().noneMatch(mayHold);
  }

  /**
   * Whether a chunk's bounds hold every entry of its dictionary. Arrow writes entries that no row
   * uses, and leaves them out of the bounds, so a checked writer's bounds are not put to this test.
   */
  boolean boundsCover(ChunkStatistics chunk, long rows, List<byte[]> dictionary) {
    Summaries known = new Summaries(kind(), 1);
    if (checkedWriter || codec == null || !summarize(chunk, rows, known, 0)) {
      return true;
    }
    Key min = known.min(0);
    Key max = known.max(0);
    for (byte[] entry : dictionary) {
      Key key = codec.decode(entry, 0, entry.length) ? codec.decoded() : null;
      if (key != null
          && ((min != null && key.compareTo(min) < 0) || (max != null && key.compareTo(max) > 0))) {
        return false;
      }
    }
    return true;
  }

  /** An empty max is how some writers say that they have no bounds. */
  private static boolean hasBounds(ChunkStatistics chunk) {
    return chunk.hasBounds() && chunk.maxLength != 0;
  }

  private boolean trustsBounds(ChunkStatistics chunk) {
    boolean deprecated = chunk.has(ChunkStatistics.DEPRECATED);
    if (leaf.type().isFloat()) {
      // Every comparison with NaN is false, so a writer that uses < and meets a NaN first can miss
      // the values after it. Its bounds look sound, so only writers that mind NaN are believed.
      boolean countsNaN = chunk.has(ChunkStatistics.NO_NAN | ChunkStatistics.SOME_NAN);
      if (!countsNaN && (deprecated || !checkedWriter)) {
        return false;
      }
    }
    return boundsHold
        && (!mergesBoundsWrongly || chunk.has(ChunkStatistics.PAGE))
        && (!misordersDictionaries || chunk.has(ChunkStatistics.NO_DICTIONARY))
        && hasBounds(chunk)
        && (deprecated ? leaf.type().sortsSigned() : declaresOrder);
  }

  /**
   * Records the bounds, if it is sure what values they are read as. Returns false if min is above
   * max.
   */
  private boolean bounds(KeyCodec keys, ChunkStatistics chunk, Summaries out, int container) {
    boolean hasMin = chunk.minLength != ABSENT;
    boolean hasMax = chunk.maxLength != ABSENT;
    if ((!(hasMin && hasMax) && keys.needsBothBounds())
        || (hasMin && !keys.decode(chunk.data, chunk.minAt, chunk.minLength))) {
      return true;
    }
    long min = keys.number;
    byte[] minBytes = keys.bytes;
    if (hasMax && !keys.decode(chunk.data, chunk.maxAt, chunk.maxLength)) {
      return true;
    }
    boolean exactMin = isExact(chunk, ChunkStatistics.MIN_EXACT, ChunkStatistics.MIN_INEXACT);
    boolean exactMax = isExact(chunk, ChunkStatistics.MAX_EXACT, ChunkStatistics.MAX_INEXACT);

    if (out.kind() == Key.Kind.BYTES) {
      if (hasMin && hasMax && Arrays.compareUnsigned(minBytes, keys.bytes) > 0) {
        return false;
      }
      if (hasMin) {
        out.setMin(container, minBytes, exactMin);
      }
      boolean maybeCut =
          column.type().family() == Family.BYTES && !exactMax && chunk.maxLength >= cutsMaxAt;
      byte[] upper = maybeCut ? roundUp(keys.bytes) : keys.bytes;
      if (hasMax && upper != null) {
        out.setMax(container, upper, exactMax);
      }
      return true;
    }
    long max = keys.number;
    boolean floats = leaf.type().isFloat();
    if (floats && (min == Key.NAN || max == Key.NAN)) {
      // A writer that let NaN into its comparisons may have lost other values to it.
      return true;
    }
    if (hasMin && hasMax && min > max) {
      return false;
    }
    if (floats) {
      // Writers leave NaN out of the bounds, and Spark sorts NaN last: max is no upper bound.
      boolean noNaN = chunk.has(ChunkStatistics.NO_NAN) || (boundsCoverNaN && hasMax);
      if (!noNaN || chunk.has(ChunkStatistics.SOME_NAN)) {
        out.setMaybeNaN(container);
      }
      // A zero bound does not tell which of the two zeros the rows hold.
      exactMin &= min != 0;
      exactMax &= max != 0;
    }
    if (hasMin) {
      out.setMin(container, min, exactMin);
    }
    if (hasMax) {
      out.setMax(container, max, exactMax);
    }
    return true;
  }

  /** The least bytes above all that start with a prefix, "ac" for "ab", or null if none are. */
  private static byte @Nullable [] roundUp(byte[] prefix) {
    for (int last = prefix.length - 1; last >= 0; last--) {
      if (prefix[last] != (byte) 0xff) {
        byte[] above = Arrays.copyOf(prefix, last + 1);
        above[last]++;
        return above;
      }
    }
    return null;
  }

  /** Whether some row holds a bound, given the flags that would say so and deny it. */
  private boolean isExact(ChunkStatistics chunk, int exact, int inexact) {
    if (overstatesBounds || chunk.has(inexact)) {
      return false;
    }
    // Text may have been truncated with no flag to say so. Equal bounds cannot have been.
    boolean whole = column.type().family() != Family.BYTES || chunk.boundsAreEqual();
    return chunk.has(exact) || (checkedWriter && whole);
  }
}
