package io.skim.spark.internal.bridge;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.List;

/** A file index that has the files of another, which it gets only when Spark asks for them. */
@SuppressWarnings("MissingOverride")
public abstract class ForwardingFileIndex implements FileIndex {
  protected abstract FileIndex files();

  /** What Spark calls on Scala 2.12. */
  public List<PartitionDirectory> listFiles(
      scala.collection.Seq<Expression> byPartition, scala.collection.Seq<Expression> byData) {
    return files().listFiles(byPartition.toList(), byData.toList()).toList();
  }

  /** What Spark calls on Scala 2.13. */
  public List<PartitionDirectory> listFiles(
      scala.collection.immutable.Seq<Expression> byPartition,
      scala.collection.immutable.Seq<Expression> byData) {
    return files().listFiles(byPartition.toList(), byData.toList()).toList();
  }

  @Override
  public String[] inputFiles() {
    return files().inputFiles();
  }

  @Override
  public long sizeInBytes() {
    return files().sizeInBytes();
  }

  @Override
  public StructType partitionSchema() {
    return files().partitionSchema();
  }
}
