package io.skim.internal.footer.index;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What one version of an index consists of. docs/formats.md specifies the JSON.
 *
 * @param bloomColumns the path of each column that has bloom filters
 * @param bloomFiles by name, each with a batch of filters for each of those columns, and then,
 *     unless an older skim wrote it, a batch of {@link SecondFilters} for each
 */
public record Manifest(
    int formatVersion,
    List<List<String>> bloomColumns,
    List<Segment> segments,
    Map<String, List<Batch>> bloomFiles) {
  static final int VERSION = 1;
  static final Pattern ARROW_FILE = Pattern.compile("[0-9a-f-]+\\.(files|chunks|blooms)\\.arrow");

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES);

  /** Where a record batch is in an Arrow file, and the checksum of its bytes. */
  public record Batch(String file, long offset, int length, int rows, long crc32c)
      implements Serializable {
    /** Whether the stored bytes are the ones that were written. */
    public boolean isIntact(IndexFiles files) {
      try {
        ArrowTable.verified(files, this);
        return true;
      } catch (IOException | RuntimeException e) {
        return false;
      }
    }
  }

  /** The chunks of the leaves with one path. */
  public record Column(List<String> path, Batch chunks) {}

  /** Some data files, and their statistics column by column. */
  public record Segment(Batch files, List<Column> columns) {}

  static Manifest parse(byte[] json) throws IOException {
    JsonNode tree = JSON.readTree(json);
    int version = tree.path("formatVersion").asInt();
    if (version != VERSION) {
      throw new IOException(
          version > VERSION
              ? "it has format version " + version + ", which needs a newer skim"
              : "it has no format version");
    }
    Manifest manifest = JSON.treeToValue(tree, Manifest.class);
    if (!manifest.files().stream().allMatch(ARROW_FILE.asMatchPredicate())) {
      throw new IOException("it names a file that is not an index's");
    }
    return manifest;
  }

  byte[] toJson() throws IOException {
    return JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(this);
  }

  /** The names of the files that it refers to. */
  Set<String> files() {
    Set<String> names = new HashSet<>();
    for (Segment segment : segments) {
      names.add(segment.files().file());
      segment.columns().forEach(column -> names.add(column.chunks().file()));
    }
    bloomFiles.values().forEach(batches -> batches.forEach(batch -> names.add(batch.file())));
    return names;
  }
}
