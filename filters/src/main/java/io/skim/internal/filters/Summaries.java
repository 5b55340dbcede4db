package io.skim.internal.filters;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one column in each of many containers, in primitive arrays. A container starts
 * as unknown, which proves nothing, and each setter adds a fact. Only facts that can be trusted
 * belong here.
 */
public final class Summaries {
  /** The NULL count of a container for which it is not known. */
  public static final long UNKNOWN = -1;

  private static final int ONLY_NULLS = 1;
  private static final int HAS_MIN = 2;
  private static final int HAS_MAX = 4;
  private static final int EXACT_MIN = 8;
  private static final int EXACT_MAX = 16;
  private static final int MAYBE_NAN = 32;

  private final Key.Kind kind;
  private final byte[] flags;
  private final long[] nulls;
  // Each container's min and then its max, in the array that suits the kind.
  private final long[] numbers;
  private final byte[][] bytes;

  public Summaries(Key.Kind kind, int size) {
    this.kind = kind;
    this.flags = new byte[size];
    this.nulls = new long[size];
    this.numbers = new long[kind == Key.Kind.NUMBER ? 2 * size : 0];
    this.bytes = new byte[2 * size - numbers.length][];
    Arrays.fill(nulls, UNKNOWN);
  }

  public Key.Kind kind() {
    return kind;
  }

  public int size() {
    return flags.length;
  }

  /** Takes all that is known of as many containers as there are here, from {@code first} on. */
  public void copy(Summaries source, int first) {
    System.arraycopy(source.flags, first, flags, 0, size());
    System.arraycopy(source.nulls, first, nulls, 0, size());
    if (kind == Key.Kind.NUMBER) {
      System.arraycopy(source.numbers, 2 * first, numbers, 0, numbers.length);
    } else {
      System.arraycopy(source.bytes, 2 * first, bytes, 0, bytes.length);
    }
  }

  /** Records that {@code count} of the container's {@code rows} are NULL. */
  public void setNulls(int container, long count, long rows) {
    nulls[container] = count;
    set(container, count == rows ? ONLY_NULLS : 0);
  }

  /** Records a lower bound. An exact one is a value that some row holds. */
  public void setMin(int container, long key, boolean exact) {
    numbers[2 * container] = key;
    set(container, exact ? HAS_MIN | EXACT_MIN : HAS_MIN);
  }

  public void setMax(int container, long key, boolean exact) {
    numbers[2 * container + 1] = key;
    set(container, exact ? HAS_MAX | EXACT_MAX : HAS_MAX);
  }

  public void setMin(int container, byte[] key, boolean exact) {
    bytes[2 * container] = key;
    set(container, exact ? HAS_MIN | EXACT_MIN : HAS_MIN);
  }

  public void setMax(int container, byte[] key, boolean exact) {
    bytes[2 * container + 1] = key;
    set(container, exact ? HAS_MAX | EXACT_MAX : HAS_MAX);
  }

  /** Records whichever of two bounds are given. */
  public void setBounds(int container, @Nullable Key min, @Nullable Key max, boolean exact) {
    if (min instanceof Key.Num number) {
      setMin(container, number.value(), exact);
    } else if (min instanceof Key.Bytes text) {
      setMin(container, text.value(), exact);
    }
    if (max instanceof Key.Num number) {
      setMax(container, number.value(), exact);
    } else if (max instanceof Key.Bytes text) {
      setMax(container, text.value(), exact);
    }
  }

  /** Records that all {@code rows} of the container hold one value, which may be NULL. */
  public void setConstant(int container, @Nullable Key value, long rows) {
    nulls[container] = value == null ? rows : 0;
    flags[container] = (byte) (value == null ? ONLY_NULLS : 0);
    if (value != null) {
      setBounds(container, value, value, true);
    }
  }

  /** Records that the container may hold NaN, although its bounds leave NaN out. */
  public void setMaybeNaN(int container) {
    set(container, MAYBE_NAN);
  }

  /** The number of NULLs, or {@link #UNKNOWN}. */
  public long nulls(int container) {
    return nulls[container];
  }

  public boolean onlyNulls(int container) {
    return has(container, ONLY_NULLS);
  }

  /** A key that no value is below, or null if none is known. */
  public @Nullable Key min(int container) {
    return has(container, HAS_MIN) ? key(2 * container) : null;
  }

  /** A key that no value is above, NaN included, or null if none is known. */
  public @Nullable Key max(int container) {
    return has(container, HAS_MAX) && !has(container, MAYBE_NAN) ? key(2 * container + 1) : null;
  }

  public boolean isMinExact(int container) {
    return has(container, EXACT_MIN);
  }

  public boolean isMaxExact(int container) {
    return has(container, EXACT_MAX) && !has(container, MAYBE_NAN);
  }

  /** The verdict of a test, given whether it is {@linkplain Match#isExact exact}. */
  Verdict verdict(int container, Match match, boolean exact) {
    Verdict verdict = within(container, match.may());
    return verdict == Verdict.ALL && !exact && within(container, match.must()) != Verdict.ALL
        ? Verdict.SOME
        : verdict;
  }

  /** Whether every value that the container can hold is in the domain, or none is. */
  Verdict within(int container, Domain domain) {
    boolean in = nulls[container] != 0 && domain.nulls();
    boolean out = nulls[container] != 0 && !domain.nulls();
    if (!has(container, ONLY_NULLS)) {
      KeySet keys = domain.keys();
      int low = has(container, HAS_MIN) ? rank(keys, 2 * container) : keys.leastRank();
      int high = has(container, HAS_MAX) ? rank(keys, 2 * container + 1) : keys.cuts();
      in |= low != high || low % 2 == 1;
      out |= low != high || low % 2 == 0;
      if (has(container, MAYBE_NAN)) {
        boolean passes = keys.rank(Key.NAN) % 2 == 1;
        in |= passes;
        out |= !passes;
      }
    }
    return !in ? Verdict.NONE : out ? Verdict.SOME : Verdict.ALL;
  }

  private int rank(KeySet keys, int bound) {
    return kind == Key.Kind.NUMBER ? keys.rank(numbers[bound]) : keys.rank(bytes[bound]);
  }

  private Key key(int bound) {
    return kind == Key.Kind.NUMBER ? Key.of(numbers[bound]) : Key.of(bytes[bound]);
  }

  private boolean has(int container, int flag) {
    return (flags[container] & flag) != 0;
  }

  private void set(int container, int flag) {
    flags[container] |= (byte) flag;
  }
}
