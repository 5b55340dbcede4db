package io.skim.internal.pages;

import io.skim.internal.footer.ByteRange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Fetches ranges for one row group, in any order, and none that lies in an earlier one. */
final class FetchedRanges {
  private final RangeSource file;
  private final NavigableMap<Long, ByteBuffer> fetched = new TreeMap<>();

  FetchedRanges(RangeSource file) {
    this.file = file;
  }

  /** Fetches some ranges at once, so that {@link #get} has them. */
  void prefetch(List<ByteRange> ranges) throws IOException {
    List<ByteRange> missing = new ArrayList<>();
    for (ByteRange range :
        ranges.stream().sorted(Comparator.comparingLong(ByteRange::offset)).toList()) {
      // Only a faulty file has ranges that overlap. They are fetched apart, when they are needed.
      if (known(range) == null
          && (missing.isEmpty() || missing.get(missing.size() - 1).end() <= range.offset())) {
        missing.add(range);
      }
    }
    List<ByteBuffer> buffers = missing.isEmpty() ? List.of() : file.read(missing);
    for (int i = 0; i < missing.size(); i++) {
      // What it covers goes, as it would hide this range from a search.
      fetched.subMap(missing.get(i).offset(), missing.get(i).end()).clear();
      fetched.put(missing.get(i).offset(), buffers.get(i));
    }
  }

  ByteBuffer get(ByteRange range) throws IOException {
    if (known(range) == null) {
      prefetch(List.of(range));
    }
    return Objects.requireNonNull(known(range));
  }

  boolean has(ByteRange range) {
    return known(range) != null;
  }

  private @Nullable ByteBuffer known(ByteRange range) {
    Map.Entry<Long, ByteBuffer> before = fetched.floorEntry(range.offset());
    return before != null && range.end() <= before.getKey() + before.getValue().limit()
        ? before.getValue().slice((int) (range.offset() - before.getKey()), range.length())
        : null;
  }
}
