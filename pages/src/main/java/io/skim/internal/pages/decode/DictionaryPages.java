package io.skim.internal.pages.decode;

import java.io.IOException;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Decodes dictionaries. Each gets NULL as one more entry, so that every row has an id. */
final class DictionaryPages {
  private DictionaryPages() {}

  /** The entries as they are stored. */
  static Values decode(Page page, PrimitiveType type, PageBuffer buffer) throws IOException {
    page.open(buffer);
    ValueDecoder stored = entries(page, type, buffer.body());
    int count = page.values();
    Values entries = new Values().clear(ValueDecoder.isBytes(type)).reserve(count + 1);
    stored.read(entries, 0, count);
    entries.putNull(count);
    entries.size = count + 1;
    return entries;
  }

  /** What reads the entries from a page's body, if that has room for them all. */
  @SuppressWarnings("deprecation") // old writers name the encoding of the entries so
  static ValueDecoder entries(Page page, PrimitiveType type, Input in) {
    if (page.encoding() != Encoding.PLAIN && page.encoding() != Encoding.PLAIN_DICTIONARY) {
      throw new DamagedPageException("its dictionary is in the encoding " + page.encoding());
    }
    int count = page.values();
    int width = ValueDecoder.width(type);
    if (count < 0 || count > in.remaining() / (width == 0 ? Integer.BYTES : width)) {
      throw new DamagedPageException(
          "its dictionary claims " + count + " entries in " + in.remaining() + " bytes");
    }
    return ValueDecoder.of(type, Encoding.PLAIN, in, null);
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
