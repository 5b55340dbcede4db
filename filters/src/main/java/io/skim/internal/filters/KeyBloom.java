package io.skim.internal.filters;

import java.io.Serializable;
import java.util.Arrays;

/**
 * A bloom filter of longs that sets four bits in one word, so a test costs one access to memory.
 * Spark's own makes one for each bit, which costs more than decoding the row would.
 */
public final class KeyBloom implements Serializable {
  private static final long serialVersionUID = 1;

  /** With so many, about one absent key in 200 passes. */
  private static final int BITS_PER_KEY = 16;

  private static final int MAX_WORDS = 1 << 25;

  // Their number is a power of two.
  private final long[] words;

  /** Keeps the array, as {@link #words} gave it. */
  public KeyBloom(long[] words) {
    this.words = words;
  }

  /** How many words a filter of so many keys should have, or 0 if too few fit to reject much. */
  public static int wordsFor(long keys, long maxBytes) {
    long wanted = Math.max(1, keys / (Long.SIZE / BITS_PER_KEY));
    long allowed = Math.min(MAX_WORDS, Long.highestOneBit(maxBytes / Long.BYTES));
    long words = Math.min(Long.highestOneBit(2 * wanted - 1), allowed);
    return words * 8 < wanted ? 0 : (int) words;
  }

  public long[] words() {
    return words;
  }

  public void add(long key) {
    long hash = mix(key);
    words[(int) hash & (words.length - 1)] |= bits(hash);
  }

  public boolean mayContain(long key) {
    long hash = mix(key);
    long bits = bits(hash);
    return (words[(int) hash & (words.length - 1)] & bits) == bits;
  }

  /** Adds the keys of a filter of the same size. */
  public void addAll(KeyBloom other) {
    for (int word = 0; word < words.length; word++) {
      words[word] |= other.words[word];
    }
  }

  /** The same keys in fewer words, if repeats among them have left the filter nearly empty. */
  public KeyBloom compact() {
    long set = Arrays.stream(words).map(Long::bitCount).sum();
    int length = words.length;
    while (length > 1 && set * 10 < (long) length * Long.SIZE) {
      length /= 2;
    }
    if (length == words.length) {
      return this;
    }
    long[] folded = new long[length];
    for (int word = 0; word < words.length; word++) {
      folded[word & (length - 1)] |= words[word];
    }
    return new KeyBloom(folded);
  }

  private static long mix(long key) {
    long hash = (key ^ (key >>> 32)) * 0x9E3779B97F4A7C15L;
    hash = (hash ^ (hash >>> 32)) * 0x9E3779B97F4A7C15L;
    return hash ^ (hash >>> 32);
  }

  /** A shift takes only the low six bits of its distance. */
  private static long bits(long hash) {
    return 1L << (hash >>> 58) | 1L << (hash >>> 52) | 1L << (hash >>> 46) | 1L << (hash >>> 40);
  }
}
