package io.skim.internal.pages.decode;

import java.io.IOException;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Decodes dictionaries. Each gets NULL as one more entry, so that every row has an id. */
final class DictionaryPages {
  private DictionaryPages() {}

  /** The entries as they are stored. */
  @SuppressWarnings("deprecation") // old writers name the encoding of the entries so
  static Values decode(Page page, PrimitiveType type, PageBuffer buffer) throws IOException {
    if (page.encoding() != Encoding.PLAIN && page.encoding() != Encoding.PLAIN_DICTIONARY) {
      throw new DamagedPageException("its dictionary is in the encoding " + page.encoding());
    }
    page.open(buffer);
    Input in = buffer.body();
    int count = page.values();
    int width = ValueDecoder.width(type);
    if (count < 0 || count > in.remaining() / (width == 0 ? Integer.BYTES : width)) {
      throw new DamagedPageException(
          "its dictionary claims " + count + " entries in " + in.remaining() + " bytes");
    }
    Values entries = new Values().clear(ValueDecoder.isBytes(type)).reserve(count + 1);
    ValueDecoder.of(type, Encoding.PLAIN, in, null).read(entries, 0, count);
    entries.putNull(count);
    entries.size = count + 1;
    return entries;
  }

  /** The entries as a query reads them, or null if one of them cannot be converted. */
  static @Nullable Values convert(Values stored, Conversion conversion) {
    if (conversion.equals(Conversion.NONE)) {
      return stored;
    }
    Values entries = stored.copy();
    try {
      conversion.apply(entries, Rows.all(stored.size));
      return entries;
    } catch (RuntimeException raisedAgainForItsRow) {
      return null;
    }
  }
}
