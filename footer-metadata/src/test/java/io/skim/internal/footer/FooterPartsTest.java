package io.skim.internal.footer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FooterPartsTest {
  private static final Selection ALL = new Selection(List.of(), Integer.MAX_VALUE);

  @Test
  void keepsHowAFileWasWrittenAndNoOtherMetadata(@TempDir Path directory) throws IOException {
    Path path = directory.resolve("a.parquet");
    MessageType schema = MessageTypeParser.parseMessageType("message m { optional int64 id; }");
    try (var writer =
        ExampleParquetWriter.builder(new org.apache.hadoop.fs.Path(path.toUri()))
            .withType(schema)
            .withExtraMetaData(
                Map.of(
                    "original.created.by",
                    "parquet-mr version 1.6.0",
                    "org.apache.spark.version",
                    "2.4.8",
                    "note",
                    "private"))
            .build()) {
      writer.write(new SimpleGroup(schema).append("id", 7L));
    }
    FileTail tail = tail(path);
    assertSurvives(tail, Objects.requireNonNull(new FooterParser().parse(tail, ALL)), "a.parquet");
    assertThat(new String(FooterParts.header(tail), StandardCharsets.ISO_8859_1))
        .doesNotContain("private");
  }

  @Test
  void givesBackTheFooterOfEveryWriter() throws IOException {
    Path shared = Path.of(System.getProperty("skim.shared", "absent"));
    assumeTrue(Files.isDirectory(shared), "The shared sample files are absent");
    int checked = 0;
    try (Stream<Path> files = Files.walk(shared.toRealPath())) {
      for (Path path :
          files
              .filter(file -> file.toString().endsWith(".parquet") && Files.isRegularFile(file))
              .toList()) {
        FileTail tail;
        Footer footer;
        try {
          tail = tail(path);
          footer = new FooterParser().parse(tail, ALL);
        } catch (BadFooterException neverIndexed) {
          continue;
        }
        if (footer != null) {
          assertSurvives(tail, footer, path.toString());
          checked++;
        }
      }
    }
    assertThat(checked).isGreaterThan(50);
  }

  private static void assertSurvives(FileTail tail, Footer footer, String name) throws IOException {
    byte[] header = FooterParts.header(tail);
    Footer bare =
        FooterParts.bare(
            Objects.requireNonNull(new FooterParser().parse(header, 0, header.length, ALL)),
            footer.fingerprint(),
            footer.length(),
            FooterParts.rowGroups(footer));
    FooterParts.Assembler assembler = new FooterParts.Assembler(List.of(bare, bare), ALL);
    for (FooterParts.Chunk chunk : FooterParts.chunks(footer)) {
      for (int file = 0; file < 2; file++) {
        assembler.add(
            file,
            chunk.leaf(),
            chunk.rowGroup(),
            chunk.flags(),
            chunk.nulls(),
            chunk.min(),
            chunk.max());
      }
    }
    Footer again = assembler.finish().get(1);
    assertThat(again.writer()).as(name).isEqualTo(footer.writer());
    assertThat(again.schema().leaves()).as(name).isEqualTo(footer.schema().leaves());
    assertThat(FooterParts.rowGroups(again)).as(name).isEqualTo(FooterParts.rowGroups(footer));
    assertThat(texts(again)).as(name).isEqualTo(texts(footer));
  }

  private static List<String> texts(Footer footer) {
    return FooterParts.chunks(footer).stream()
        .map(
            chunk ->
                List.of(chunk.leaf(), chunk.rowGroup(), chunk.flags(), chunk.nulls())
                    + Arrays.toString(chunk.min())
                    + Arrays.toString(chunk.max()))
        .toList();
  }

  private static FileTail tail(Path path) throws IOException {
    byte[] bytes = Files.readAllBytes(path);
    return FileTail.read(
        (position, buffer, offset, length) ->
            System.arraycopy(bytes, (int) position, buffer, offset, length),
        bytes.length,
        0);
  }
}
