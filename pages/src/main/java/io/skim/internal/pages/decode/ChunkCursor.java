package io.skim.internal.pages.decode;

import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * A place among the pages of a column chunk. It opens a page only when a level or a value of it is
 * wanted, and gathers values from any number of pages, in whatever encodings, into one {@link
 * Values}. They stay ids unless some came from a page that uses no dictionary.
 */
final class ChunkCursor {
  /** Stands for an id at a position whose value is plain. */
  private static final int PLAIN = -1;

  private final Leaf leaf;
  private final PrimitiveType type;
  private final int defined;
  private final PageBuffer buffer;
  private @Nullable PageSource pages;
  private @Nullable Values stored;
  private @Nullable Values dictionary;

  private @Nullable Page page;
  private @Nullable Input body;
  private Runs repetition = Runs.zeros();
  private Runs definition = Runs.zeros();
  private @Nullable ValueDecoder decoder;
  private @Nullable ValueDecoder decoderBefore;
  private boolean pageHasIds;

  private boolean sawIds;
  private boolean sawPlain;

  ChunkCursor(Leaf leaf, PageBuffer buffer) {
    this.leaf = leaf;
    this.type = leaf.column().getPrimitiveType();
    this.defined = leaf.column().getMaxDefinitionLevel();
    this.buffer = buffer;
  }

  void start(PageSource source) {
    pages = source;
  }

  /** Goes on to the next page, without opening it. Gives null after the last. */
  @Nullable Page nextPage() throws IOException {
    page = Objects.requireNonNull(pages, "No pages were given").nextPage();
    body = null;
    decoderBefore = leaf.chainsPages() && decoder != null ? decoder : decoderBefore;
    decoder = null;
    if (page != null && page.values() < 0) {
      throw new DamagedPageException("it claims " + page.values() + " values");
    }
    return page;
  }

  /** Whether the next page can be read only if this one has been, to its end. */
  boolean mustFinishPage() {
    return leaf.chainsPages() && page != null && page.encoding() == Encoding.DELTA_BYTE_ARRAY;
  }

  private Input open() throws IOException {
    if (body == null) {
      Page current = Objects.requireNonNull(page);
      pageHasIds = current.encoding().usesDictionary();
      if (pageHasIds && stored == null) {
        Page entries = Objects.requireNonNull(pages).dictionaryPage();
        if (entries == null) {
          throw new DamagedPageException("it refers to a dictionary, and there is none");
        }
        dictionary(entries);
      }
      current.open(buffer);
      body = buffer.body();
      repetition = buffer.repetition(body, leaf.column().getMaxRepetitionLevel());
      definition = buffer.definition(body, defined);
    }
    return body;
  }

  /**
   * Decodes the chunk's dictionary. Gives null if an entry cannot be converted, which is an error
   * only for a row that has it.
   */
  @Nullable Values dictionary(Page entries) throws IOException {
    stored = DictionaryPages.decode(entries, type, buffer);
    dictionary = DictionaryPages.convert(stored, leaf.conversion());
    return dictionary;
  }

  Runs repetition() throws IOException {
    open();
    return repetition;
  }

  Runs definition() throws IOException {
    open();
    return definition;
  }

  /** A page of nothing but NULLs may lack even the header of its encoding, so this comes late. */
  private ValueDecoder decoder() throws IOException {
    if (decoder == null) {
      Input rest = open();
      decoder =
          pageHasIds
              ? new DictionaryIds(rest, nullId())
              : ValueDecoder.of(type, Objects.requireNonNull(page).encoding(), rest, decoderBefore);
    }
    return decoder;
  }

  private int nullId() {
    return Objects.requireNonNull(stored).size - 1;
  }

  /** Passes over values of the page that are not NULL. */
  void skip(int count) throws IOException {
    if (count > 0) {
      decoder().skip(count);
    }
  }

  /** Starts to gather values. */
  void begin(Values out) {
    out.clear(ValueDecoder.isBytes(type));
    sawIds = false;
    sawPlain = false;
  }

  /**
   * Reads the next values and NULLs of the page to consecutive positions, after any read before.
   *
   * @param gaps which of them are NULL
   */
  void read(Values out, int at, int count, Spreading gaps) throws IOException {
    open();
    int end = at + count;
    int present = count - gaps.nulls();
    if (pageHasIds || sawIds) {
      out.reserveIds(end);
    }
    if (pageHasIds) {
      Arrays.fill(out.ids, 0, sawPlain && !sawIds ? at : 0, PLAIN);
      sawIds = true;
    } else {
      Arrays.fill(out.reserve(end).nulls, at, end, false);
      if (sawIds) {
        Arrays.fill(out.ids, at, end, PLAIN);
      }
      sawPlain = true;
    }
    if (present > 0) {
      decoder().read(out, at, present);
    }
    if (present < count && pageHasIds) {
      gaps.ids(out, at, count, nullId());
    } else if (present < count) {
      gaps.plain(out, at, count);
    }
  }

  /** Ends the gathering, and converts the values that are wanted. */
  void finish(Values out, Rows wanted) {
    if (sawIds && !sawPlain && dictionary != null) {
      out.dictionary = dictionary;
      return;
    }
    if (sawIds) {
      lookUp(out.reserve(wanted.span()), wanted, Objects.requireNonNull(stored));
    }
    leaf.conversion().apply(out, wanted);
  }

  private static void lookUp(Values out, Rows wanted, Values entries) {
    int shift = out.isBytes ? out.appendAll(entries) : 0;
    for (int i = 0; i < wanted.count; i++) {
      int at = wanted.positions[i];
      int id = out.ids[at];
      if (id == PLAIN) {
        continue;
      }
      out.nulls[at] = entries.nulls[id];
      out.hasNulls |= entries.nulls[id];
      if (out.isBytes) {
        out.starts[at] = entries.starts[id] + shift;
        out.lengths[at] = entries.lengths[id];
      } else {
        out.numbers[at] = entries.numbers[id];
      }
    }
  }
}
