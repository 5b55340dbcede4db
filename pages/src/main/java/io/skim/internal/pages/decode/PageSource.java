package io.skim.internal.pages.decode;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The pages of one column chunk. It may leave out pages that hold no wanted row. */
public interface PageSource {
  @Nullable Page dictionaryPage() throws IOException;

  /** The next data page, or null after the last. */
  @Nullable Page nextPage() throws IOException;
}
