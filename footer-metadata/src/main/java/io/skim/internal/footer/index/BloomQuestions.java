package io.skim.internal.footer.index;

import io.skim.internal.footer.index.Manifest.Batch;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one probe asks of the bloom filters in one batch.
 *
 * @param seconds the batch of their {@link SecondFilters}, or null if the index has none
 */
public record BloomQuestions(Batch filters, @Nullable Batch seconds, List<Question> each)
    implements Serializable {
  /**
   * Whether a file, whose filter is in a row of the batch, lacks all of some hashes.
   *
   * @param scanBytes about what the scan would read of the file
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Question(int file, int row, long fingerprint, int leaf, long[] hashes, long scanBytes)
      implements Serializable {}

  /** Whether skipping a share of the files would save more bytes than the filters take. */
  boolean pay(double shareSkipped) {
    return shareSkipped * each.stream().mapToLong(Question::scanBytes).sum() >= filters.length();
  }

  public List<FileBloom> load(IndexFiles files) throws IOException {
    return FileBloom.read(files, filters);
  }

  /** The files that lack their hashes, given the {@link #load loaded} filters. */
  public List<Integer> lacking(List<FileBloom> loaded, IndexFiles files) throws IOException {
    List<Integer> lacking = new ArrayList<>();
    try (SecondFilters both = new SecondFilters(files, loaded, seconds)) {
      for (Question question : each) {
        FileBloom filter = loaded.get(question.row());
        if (filter.fingerprint() == question.fingerprint()
            && filter.leaf() == question.leaf()
            && !both.mayHoldAny(question.row(), question.hashes())) {
          lacking.add(question.file());
        }
      }
    }
    return lacking;
  }
}
