package io.skim.internal.filters;

import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * A verdict for each of many containers, and the one evaluator that gives them, be they files, row
 * groups or pages.
 *
 * <p>A leaf says where a test is TRUE, so a row for which it is FALSE or UNKNOWN fails alike. An
 * AND is TRUE just where all its children are, and an OR where any is. That makes AND the least of
 * its children's verdicts and OR the greatest, with no special case for NULL.
 */
public final class Verdicts {
  private static final Verdict[] BY_ORDINAL = Verdict.values();

  private final byte[] ordinals;

  private Verdicts(int size, Verdict verdict) {
    ordinals = new byte[size];
    Arrays.fill(ordinals, code(verdict));
  }

  /**
   * Judges the first {@code size} containers.
   *
   * @param columns the summaries of a column by its number, asked for once for each leaf
   */
  public static Verdicts judge(Predicate predicate, int size, IntFunction<Summaries> columns) {
    return predicate.fold(
        verdict -> new Verdicts(size, verdict),
        leaf -> judge(leaf.match(), size, columns.apply(leaf.column())),
        Verdicts::and,
        Verdicts::or);
  }

  private static Verdicts judge(Match match, int size, Summaries column) {
    Verdicts verdicts = new Verdicts(size, Verdict.NONE);
    boolean exact = match.isExact();
    for (int container = 0; container < size; container++) {
      verdicts.set(container, column.verdict(container, match, exact));
    }
    return verdicts;
  }

  public int size() {
    return ordinals.length;
  }

  public Verdict get(int container) {
    return BY_ORDINAL[ordinals[container]];
  }

  public void set(int container, Verdict verdict) {
    ordinals[container] = code(verdict);
  }

  /** Lowers each verdict to the other's, in place. */
  private Verdicts and(Verdicts other) {
    for (int container = 0; container < ordinals.length; container++) {
      ordinals[container] = (byte) Math.min(ordinals[container], other.ordinals[container]);
    }
    return this;
  }

  private Verdicts or(Verdicts other) {
    for (int container = 0; container < ordinals.length; container++) {
      ordinals[container] = (byte) Math.max(ordinals[container], other.ordinals[container]);
    }
    return this;
  }

  @SuppressWarnings("EnumOrdinal") // Verdict is declared in order of strength
  private static byte code(Verdict verdict) {
    return (byte) verdict.ordinal();
  }
}
