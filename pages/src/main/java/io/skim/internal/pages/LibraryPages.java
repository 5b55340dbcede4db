package io.skim.internal.pages;

import io.skim.internal.pages.decode.DamagedPageException;
import io.skim.internal.pages.decode.Page;
import io.skim.internal.pages.decode.PageBuffer;
import io.skim.internal.pages.decode.PageSource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/**
 * The pages that parquet-java has read of a chunk, for skim's decoder. Each is copied at once, as
 * its bytes may come from a codec that the next page uses again.
 */
record LibraryPages(PageReader reader) implements PageSource {
  @Override
  public @Nullable Page dictionaryPage() throws IOException {
    DictionaryPage page = opened(reader::readDictionaryPage);
    return page == null
        ? null
        : new Copied(
            page.getDictionarySize(), -1, page.getEncoding(), copy(page.getBytes()), none -> {});
  }

  @Override
  public @Nullable Page nextPage() throws IOException {
    DataPage page = opened(reader::readPage);
    if (page == null) {
      return null;
    }
    int rows = page.getIndexRowCount().orElse(-1);
    if (page instanceof DataPageV1 v1) {
      return new Copied(
          v1.getValueCount(),
          rows,
          v1.getValueEncoding(),
          copy(v1.getBytes()),
          buffer -> buffer.holdsV1(v1.getRlEncoding(), v1.getDlEncoding()));
    }
    DataPageV2 v2 = (DataPageV2) page;
    BytesInput repetition = v2.getRepetitionLevels();
    BytesInput definition = v2.getDefinitionLevels();
    return new Copied(
        v2.getValueCount(),
        rows,
        v2.getDataEncoding(),
        copy(BytesInput.concat(repetition, definition, v2.getData())),
        buffer -> buffer.holdsV2((int) repetition.size(), (int) definition.size()));
  }

  /**
   * parquet-java decrypts and decompresses a page as it gives it, and names no column if it fails.
   */
  private static <T> @Nullable T opened(Supplier<@Nullable T> page) {
    try {
      return page.get();
    } catch (ParquetDecodingException e) {
      throw new DamagedPageException("it cannot be opened: " + e.getMessage(), e);
    }
  }

  private static ByteBuffer copy(BytesInput bytes) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    bytes.writeAllTo(out);
    return ByteBuffer.wrap(out.toByteArray());
  }

  private record Copied(
      int values, int rows, Encoding encoding, ByteBuffer body, Consumer<PageBuffer> describeLevels)
      implements Page {
    /** parquet-java reads only whole chunks for skim. */
    @Override
    public long firstRow() {
      return -1;
    }

    @Override
    public void open(PageBuffer buffer) {
      body.get(0, buffer.reserve(body.limit()), 0, body.limit());
      describeLevels.accept(buffer);
    }
  }
}
