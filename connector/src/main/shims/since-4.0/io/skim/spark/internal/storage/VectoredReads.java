package io.skim.spark.internal.storage;

import io.skim.internal.footer.ByteRange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.util.functional.FutureIO;
import org.jspecify.annotations.Nullable;

/** Fetches several ranges at once, as Hadoop can since Spark 4.0. */
final class VectoredReads {
  private VectoredReads() {}

  /** The bytes of each range. A store that cannot fetch them together does so one by one. */
  static @Nullable List<ByteBuffer> read(FSDataInputStream in, List<ByteRange> ranges)
      throws IOException {

    List<FileRange> asked =
        ranges.stream()
            .map(each -> FileRange.createFileRange(each.offset(), each.length()))
            .toList();
    in.readVectored(asked, ByteBuffer::allocate);
    List<ByteBuffer> buffers = new ArrayList<>();
    for (FileRange range : asked) {
      buffers.add(FutureIO.awaitFuture(range.getData()).slice());
    }
    return buffers;
  }
}
