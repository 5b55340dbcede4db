package io.skim.spark.internal.expression;

import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeyBloom;
import io.skim.internal.filters.KeyRanges;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Match;
import io.skim.internal.footer.ValueType;
import io.skim.spark.internal.storage.Shipped;
import java.io.Serializable;
import java.util.Objects;
import java.util.UUID;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The values that one side of a join has for one key: exactly if they are few, and otherwise as
 * ranges and a bloom filter. Two are equal only if they stem from one gathering.
 */
public final class JoinKeys implements Serializable {
  private static final long serialVersionUID = 1;

  private final UUID id = UUID.randomUUID();
  private final ValueType type;
  private final boolean exact;
  private final boolean filtered;
  private final int rangeCount;
  private final Shipped<KeySet> shippedRanges;
  private final @Nullable Broadcast<long[]> shippedBloom;
  // Each task fetches only the one that it tests with.
  private transient volatile @Nullable KeySet ranges;
  private transient @Nullable KeyBloom bloom;

  private JoinKeys(SparkContext context, Builder gathered, boolean filtered) {
    KeySet all = gathered.ranges.ranges();
    this.type = gathered.type;
    this.exact = gathered.ranges.isExact();
    this.filtered = filtered;
    this.rangeCount = all.ranges();
    this.ranges = all;
    this.shippedRanges = new Shipped<>(context, all);
    this.shippedBloom =
        exact || gathered.bloom == null
            ? null
            : JavaSparkContext.fromSparkContext(context)
                .broadcast(gathered.bloom.compact().words());
  }

  /** Whether their side has a filter, without which they are likely to pass every row. */
  public boolean isFiltered() {
    return filtered;
  }

  /** What the keys say of ranges of values. */
  Match match() {
    Domain may = new Domain(ranges(), false);
    return exact ? Match.exactly(may) : new Match(may, Domain.none(type.kind()));
  }

  /** Whether a value in Spark's internal form may be one of the keys. */
  public boolean mayContain(Object value) {
    return shippedBloom == null
        ? ranges().contains(Keys.key(type, value))
        : bloom(shippedBloom).mayContain(hash(type, value));
  }

  /** The same for a value that is its own key, such as an integer or a date. */
  public boolean mayContainNumber(long key) {
    return shippedBloom == null ? ranges().contains(key) : bloom(shippedBloom).mayContain(key);
  }

  private KeySet ranges() {
    KeySet known = ranges;
    if (known == null) {
      known = shippedRanges.get();
      ranges = known;
    }
    return known;
  }

  private KeyBloom bloom(Broadcast<long[]> shipped) {
    KeyBloom known = bloom;
    if (known == null) {
      known = new KeyBloom(shipped.value());
      bloom = known;
    }
    return known;
  }

  private static long hash(ValueType type, Object value) {
    if (value instanceof UTF8String text) {
      return XXH64.hashUTF8String(text, 0);
    }
    Key key = Keys.key(type, value);
    return key instanceof Key.Num number
        ? number.value()
        : XXH64.hashUTF8String(UTF8String.fromBytes(((Key.Bytes) key).value()), 0);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JoinKeys that && id.equals(that.id);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  @Override
  public String toString() {
    return (exact ? "exactly " : "within ")
        + rangeCount
        + (rangeCount == 1 ? " range" : " ranges")
        + (shippedBloom == null ? "" : " and a bloom filter");
  }

  /** Gathers keys, in one task or from many. */
  public static final class Builder implements Serializable {
    private static final long serialVersionUID = 1;

    private final ValueType type;
    private final KeyRanges ranges;
    private final @Nullable KeyBloom bloom;

    /** A builder for an ordered type, with no bloom filter if that is to have no words. */
    public Builder(DataType type, int maxRanges, int bloomWords) {
      this.type = Objects.requireNonNull(Keys.typeOf(type));
      this.ranges = new KeyRanges(this.type.kind(), maxRanges);
      this.bloom = bloomWords == 0 ? null : new KeyBloom(new long[bloomWords]);
    }

    /** NULL matches nothing. Spark joins on {@code <=>} by keys that are never NULL. */
    public void add(@Nullable Object value) {
      if (value != null) {
        ranges.add(Keys.key(type, value));
        if (bloom != null) {
          bloom.add(hash(type, value));
        }
      }
    }

    /** Adds the keys of a builder that was made alike. */
    public void addAll(Builder other) {
      ranges.addAll(other.ranges);
      if (bloom != null) {
        bloom.addAll(Objects.requireNonNull(other.bloom));
      }
    }

    /** Makes this small enough to send. */
    public void flush() {
      ranges.flush();
    }

    public JoinKeys build(SparkContext context, boolean filtered) {
      return new JoinKeys(context, this, filtered);
    }
  }
}
