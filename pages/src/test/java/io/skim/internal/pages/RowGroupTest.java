package io.skim.internal.pages;

import static io.skim.internal.pages.MemoryFile.COLOUR;
import static io.skim.internal.pages.MemoryFile.ID;
import static io.skim.internal.pages.MemoryFile.LIST;
import static io.skim.internal.pages.MemoryFile.ROWS;
import static io.skim.internal.pages.MemoryFile.SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.internal.filters.RowSelection;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowGroupTest {
  private static final RowSelection FOURTH_PAGE = new RowSelection.Builder().add(300, 400).build();

  /** What writers have got wrong in an offset index, or could. */
  enum Fault {
    SIZES_WITHOUT_HEADERS(pages -> pages.forEach(page -> page.compressed_page_size -= 20)),
    NOT_FROM_ROW_ZERO(pages -> pages.forEach(page -> page.first_row_index += 4)),
    COUNTS_VALUES_FOR_ROWS(pages -> pages.forEach(page -> page.first_row_index *= 3)),
    ONE_PAGE_STARTS_LATE(pages -> pages.get(3).first_row_index++),
    ROWS_OUT_OF_ORDER(pages -> pages.get(7).first_row_index = 5),
    OFFSETS_FROM_THE_CHUNK(pages -> pages.forEach(page -> page.offset -= 4)),
    A_PAGE_LEFT_OUT(pages -> pages.remove(6)),
    LAST_PAGE_LEFT_OUT(pages -> pages.remove(9)),
    FIRST_PAGE_LEFT_OUT(pages -> pages.get(1).first_row_index = pages.remove(0).first_row_index),
    TWO_PAGES_AS_ONE(
        pages -> pages.get(3).compressed_page_size += pages.remove(4).compressed_page_size),
    NO_PAGES(List::clear);

    private final Consumer<List<PageLocation>> edit;

    Fault(Consumer<List<PageLocation>> edit) {
      this.edit = edit;
    }
  }

  /** Decodes the pages with parquet-java, and asserts that each row has its own values. */
  private static RowSelection decoded(RowGroup.Pages pages) {
    RecordReader<Group> reader =
        new ColumnIOFactory()
            .getColumnIO(SCHEMA)
            .getRecordReader(pages.store(), new GroupRecordConverter(SCHEMA));
    assertThat(pages.store().getRowCount()).isEqualTo(pages.rows().count());
    pages
        .rows()
        .rows()
        .forEachRemaining(
            (long row) -> {
              Group read = reader.read();
              assertThat(read.toString())
                  .isEqualTo(
                      "id: %d\ncolour: c%d\n%s", row, row % 10, ("list: " + row + "\n").repeat(3));
            });
    return pages.rows();
  }

  @ParameterizedTest
  @EnumSource
  void fetchesOnlyThePagesOfSelectedRowsWithNoSecondParse(WriterVersion version)
      throws IOException {
    MemoryFile file = new MemoryFile(version);
    assertThat(decoded(file.open().read(SCHEMA, RowSelection.all(ROWS))).count()).isEqualTo(ROWS);
    long whole = file.bytesRead;

    assertThat(decoded(file.open().read(SCHEMA, FOURTH_PAGE))).isEqualTo(FOURTH_PAGE);
    assertThat(file.bytesRead - whole).isLessThan(whole * 3 / 4);
    assertThat(file.libraryOpens).isZero();
    assertThat(file.ignored).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void readsEveryRowWithoutAnOffsetIndexThatIsWrong(Fault fault) throws IOException {
    for (WriterVersion version : WriterVersion.values()) {
      for (int leaf : List.of(ID, COLOUR, LIST)) {
        MemoryFile file = new MemoryFile(version);
        file.editOffsets(leaf, fault.edit);

        assertThat(decoded(file.open().read(SCHEMA, FOURTH_PAGE)).count())
            .as("%s %d", version, leaf)
            .isEqualTo(ROWS);
        assertThat(file.ignored).hasSize(1);
      }
    }
  }

  @Test
  void looksAtTheNextPageOfAListOnlyIfItsWriterMaySplitRows() throws IOException {
    MemoryFile file = new MemoryFile(WriterVersion.PARQUET_1_0);
    file.editOffsets(LIST, pages -> pages.get(5).first_row_index++);
    assertThat(file.open().read(SCHEMA, FOURTH_PAGE).rows()).isEqualTo(FOURTH_PAGE);

    file.footer.setCreated_by("parquet-go version 18.1.0");

    assertThat(decoded(file.open().read(SCHEMA, FOURTH_PAGE)).count()).isEqualTo(ROWS);
  }

  @Test
  void widensASelectionToWholePagesOnlyOfDeltaEncodedColumns() throws IOException {
    RowSelection one = new RowSelection.Builder().add(350, 351).build();

    assertThat(new MemoryFile(WriterVersion.PARQUET_1_0).open().readable(SCHEMA, one))
        .isEqualTo(one);
    assertThat(new MemoryFile(WriterVersion.PARQUET_2_0).open().readable(SCHEMA, one))
        .isEqualTo(FOURTH_PAGE);
  }

  @Test
  void readsEveryRowIfPagesAreInAnEncodingThatTheFooterOmits() throws IOException {
    MemoryFile file = new MemoryFile(WriterVersion.PARQUET_2_0);
    file.chunk(ID).getMeta_data().setEncodings(List.of(org.apache.parquet.format.Encoding.PLAIN));

    assertThat(decoded(file.open().read(SCHEMA, FOURTH_PAGE)).count()).isEqualTo(ROWS);
  }

  @Test
  void fetchesADictionaryOnceForALookupAndTheRows() throws IOException {
    MemoryFile file = new MemoryFile(WriterVersion.PARQUET_1_0);
    RowGroup group = file.open();

    assertThat(group.dictionary(COLOUR)).hasSize(10).first().isEqualTo(new byte[] {'c', '0'});
    assertThat(group.dictionary(ID)).isNull();
    decoded(group.read(SCHEMA, RowSelection.all(ROWS)));

    assertThat(file.bytesRead)
        .isEqualTo(file.footer.getRow_groups().get(0).getTotal_compressed_size());
  }

  @Test
  void findsADictionaryThatTheFooterTakesForADataPage() throws IOException {
    MemoryFile file = new MemoryFile(WriterVersion.PARQUET_1_0);
    var chunk = file.chunk(COLOUR).getMeta_data();
    chunk.setData_page_offset(chunk.getDictionary_page_offset()).unsetDictionary_page_offset();
    RowGroup group = file.open();

    assertThat(group.dictionary(COLOUR)).hasSize(10);
    assertThat(decoded(group.read(SCHEMA, FOURTH_PAGE))).isEqualTo(FOURTH_PAGE);
  }

  @Test
  void readsAWholeBloomFilterWhoseLengthIsNotGiven() throws IOException {
    MemoryFile file = new MemoryFile(WriterVersion.PARQUET_1_0);
    var chunk = file.chunk(ID).getMeta_data();
    // Parquet 1.13 has no such field.
    Optional.ofNullable(chunk.fieldForId(15))
        .ifPresent(length -> chunk.setFieldValue(length, null));

    BloomFilter bloom = file.open().bloomFilter(ID);

    assertThat(LongStream.range(0, ROWS)).allMatch(id -> bloom.findHash(bloom.hash((long) id)));
    assertThat(
            LongStream.range(ROWS, 2 * ROWS).filter(id -> bloom.findHash(bloom.hash(id))).count())
        .isLessThan(ROWS / 10);
  }

  @ParameterizedTest
  @ValueSource(ints = {ID, COLOUR, LIST})
  void readsOnWhereTheLastPageEndsAfterItsChunk(int leaf) throws IOException {
    MemoryFile file = new MemoryFile(WriterVersion.PARQUET_1_0);
    file.chunk(leaf).getMeta_data().total_compressed_size -= 10;

    assertThat(decoded(file.open().read(SCHEMA, FOURTH_PAGE)).count()).isEqualTo(ROWS);
    assertThat(file.libraryOpens).isZero();
  }

  @Test
  void namesAChunkWithPagesPastItsEndOnceParquetJavaHasFailedToo() throws IOException {
    MemoryFile file = new MemoryFile(WriterVersion.PARQUET_1_0);
    file.chunk(LIST).getMeta_data().total_compressed_size -= 1_000;

    assertThatThrownBy(() -> file.open().read(SCHEMA, FOURTH_PAGE))
        .hasMessageContaining("in column list, a page has no header");
    assertThat(file.libraryOpens).isOne();
  }

  @Test
  void leavesChunksOutOfTheSchemasOrderToParquetJava() throws IOException {
    MemoryFile file = new MemoryFile(WriterVersion.PARQUET_1_0);
    Collections.swap(file.footer.getRow_groups().get(0).getColumns(), ID, LIST);
    RowGroup group = file.open();

    assertThat(group.hasBloomFilter(LIST)).isFalse();
    assertThat(decoded(group.read(SCHEMA, FOURTH_PAGE)).count()).isEqualTo(ROWS);
  }
}
