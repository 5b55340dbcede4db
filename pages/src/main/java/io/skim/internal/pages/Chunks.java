package io.skim.internal.pages;

import io.skim.internal.footer.ChunkPlaces;
import io.skim.internal.footer.ColumnChunk;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** What the footer says of one row group's column chunks. Each is decoded once, when asked for. */
final class Chunks {
  private final @Nullable ChunkPlaces places;
  private final int group;
  private final long rows;
  private final IntFunction<ChunkCipher> ciphers;
  private final Map<Integer, Optional<ColumnChunk>> decoded = new HashMap<>();

  /** The chunks of a row group, of which nothing is known if there are no places. */
  Chunks(@Nullable ChunkPlaces places, int group, long rows, IntFunction<ChunkCipher> ciphers) {
    this.places = places;
    this.group = group;
    this.rows = rows;
    this.ciphers = ciphers;
  }

  boolean areKnown() {
    return places != null;
  }

  ChunkCipher cipher(int leaf) {
    return ciphers.apply(leaf);
  }

  long rows() {
    return rows;
  }

  /** A leaf's chunk, or null if the footer describes it in no regular way. */
  @Nullable ColumnChunk get(int leaf) {
    return decoded
        .computeIfAbsent(
            leaf, absent -> Optional.ofNullable(places).map(all -> all.chunk(group, leaf)))
        .orElse(null);
  }

  ColumnChunk regular(int leaf) throws IrregularChunkException {
    ColumnChunk chunk = get(leaf);
    if (chunk == null) {
      throw new IrregularChunkException("the footer describes it in no regular way");
    }
    return chunk;
  }
}
