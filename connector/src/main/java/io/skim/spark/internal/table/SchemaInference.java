package io.skim.spark.internal.table;

import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.facts.index.IndexedSchemas;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.storage.BadFiles;
import io.skim.spark.internal.storage.OpenFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Map;

/** Infers the schema that Spark would. Where one file decides, it is read here and not by a job. */
final class SchemaInference {
  private static final Set<String> SUMMARY_FILES =
      Set.of(
          ParquetFileWriter.PARQUET_METADATA_FILE, ParquetFileWriter.PARQUET_COMMON_METADATA_FILE);

  private static final Comparator<FileStatus> BY_PATH =
      Comparator.comparing(file -> file.getPath().toString());

  private SchemaInference() {}

  /** The schema of some files, or null if there are none. */
  static @Nullable StructType infer(
      SparkSession session,
      PartitioningAwareFileIndex listed,
      Map<String, String> options,
      Configuration conf) {
    SQLConf settings = session.sessionState().conf();
    ParquetOptions parquet = new ParquetOptions(options, settings);
    List<FileStatus> files = Scala.list(listed.allFiles());
    if (files.isEmpty()
        || parquet.ignoreCorruptFiles()
        || parquet.ignoreMissingFiles()
        || files.stream().anyMatch(file -> SUMMARY_FILES.contains(file.getPath().getName()))) {
      return Scala.orNull(ParquetUtils.inferSchema(session, options, Scala.seq(files)));
    }
    IndexedSchemas indexed =
        IndexedSchemas.of(listed, new CaseInsensitiveStringMap(Scala.javaMap(options)), conf);
    if (parquet.mergeSchema()) {
      return indexed == null
          ? Scala.orNull(ParquetUtils.inferSchema(session, options, Scala.seq(files)))
          : merge(session, options, files, indexed);
    }
    FileStatus deciding = Collections.min(files, BY_PATH);
    ParquetMetadata known = indexed == null ? null : indexed.footer(deciding);
    if (known != null) {
      return schema(deciding, known, settings);
    }
    FileVersion first = OpenFile.version(deciding);
    try (OpenFile file = OpenFile.open(conf, first, 0);
        ParquetFileReader reader =
            new ParquetFileReader(
                file,
                HadoopReadOptions.builder(conf, file.path())
                    .withMetadataFilter(ParquetMetadataConverter.SKIP_ROW_GROUPS)
                    .build())) {
      noteSchema(file, Listing.of(listed));
      return schema(deciding, reader.getFooter(), settings);
    } catch (IOException | RuntimeException e) {
      throw BadFiles.noSchema(first, e);
    }
  }

  private static StructType schema(FileStatus file, ParquetMetadata footer, SQLConf settings) {
    return ParquetFileFormat.readSchemaFromFooter(
        new org.apache.parquet.hadoop.Footer(file.getPath(), footer),
        new ParquetToSparkSchemaConverter(settings));
  }

  /** Merges in Spark's order, in which only the first file with each schema makes a difference. */
  private static @Nullable StructType merge(
      SparkSession session,
      Map<String, String> options,
      List<FileStatus> files,
      IndexedSchemas indexed) {
    SQLConf settings = session.sessionState().conf();
    List<FileStatus> deciding = new ArrayList<>();
    Set<ParquetMetadata> footers = new LinkedHashSet<>();
    for (FileStatus file : files.stream().sorted(BY_PATH).toList()) {
      ParquetMetadata footer = indexed.footer(file);
      if (footer == null || footers.add(footer)) {
        deciding.add(file);
      }
    }
    if (footers.size() == deciding.size()) {
      try {
        StructType merged = null;
        for (FileStatus file : deciding) {
          StructType next = schema(file, Objects.requireNonNull(indexed.footer(file)), settings);
          merged = merged == null ? next : merged.merge(next, settings.caseSensitiveAnalysis());
        }
        return merged;
      } catch (Exception | NoSuchMethodError leftToSpark) {
        // Spark's own attempt names the schemas that conflict. Spark 3.5.0 lacks this merge method.
      }
    }
    return Scala.orNull(ParquetUtils.inferSchema(session, options, Scala.seq(deciding)));
  }

  private static void noteSchema(OpenFile file, Listing listing) {
    Footer footer;
    try {
      footer = new FooterParser().parse(file.tail(), Selection.only(List.of()));
    } catch (IOException onlyAdviceIsLost) {
      footer = null;
    }
    if (footer != null) {
      listing.noteSchema(footer.schema());
    }
  }
}
