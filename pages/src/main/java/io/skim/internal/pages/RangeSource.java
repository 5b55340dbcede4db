package io.skim.internal.pages;

import io.skim.internal.footer.ByteRange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** The bytes of an open file. */
@FunctionalInterface
public interface RangeSource {
  /** A heap buffer at position 0 for each of some ranges, which ascend and do not overlap. */
  List<ByteBuffer> read(List<ByteRange> ranges) throws IOException;
}
