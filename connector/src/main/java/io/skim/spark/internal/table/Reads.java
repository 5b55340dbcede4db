package io.skim.spark.internal.table;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.listing.LayoutFileIndex;
import io.skim.spark.internal.table.catalog.KeptFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Which files a plan reads, with skim or with a reader of Spark's. */
public final class Reads {
  private Reads() {}

  /** The skim table that a leaf of a plan reads, or null. */
  public static @Nullable SkimTable table(LogicalPlan leaf) {
    LogicalPlan read = leaf instanceof DataSourceV2ScanRelation scan ? scan.relation() : leaf;
    if (read instanceof DataSourceV2Relation relation) {
      return relation.table() instanceof SkimTable table ? table : null;
    }
    FileIndex files = files(leaf);
    if (files instanceof KeptFiles kept) {
      return kept.table();
    }
    return files instanceof TableFiles own ? own.table() : null;
  }

  private static @Nullable FileIndex files(LogicalPlan leaf) {
    LogicalPlan read = leaf instanceof DataSourceV2ScanRelation scan ? scan.relation() : leaf;
    if (read instanceof DataSourceV2Relation relation) {
      return relation.table() instanceof FileTable table ? table.fileIndex() : null;
    }
    return read instanceof LogicalRelation relation
            && relation.relation() instanceof HadoopFsRelation files
        ? files.location()
        : null;
  }

  /** The root paths of the skim tables in a plan, other than those in its subqueries. */
  public static List<Path> skimRoots(LogicalPlan plan) {
    return leaves(plan).filter(leaf -> table(leaf) != null).flatMap(Reads::rootsOf).toList();
  }

  /** The root paths of all that a plan and its subqueries read. */
  public static List<Path> roots(LogicalPlan plan) {
    return withSubqueries(plan).flatMap(Reads::leaves).flatMap(Reads::rootsOf).toList();
  }

  private static Stream<Path> rootsOf(LogicalPlan leaf) {
    if (leaf instanceof HiveTableRelation hive) {
      return Stream.ofNullable(Scala.orNull(hive.tableMeta().storage().locationUri()))
          .map(Path::new);
    }
    FileIndex files = files(leaf);
    return files == null ? Stream.empty() : Scala.<Path>list(files.rootPaths()).stream();
  }

  /** A query with Spark's cache in the place of its parts, if all of those are filled. */
  public static LogicalPlan pastCache(SparkSession session, LogicalPlan query) {
    LogicalPlan cached =
        session.sessionState().executePlan(query, CommandExecutionMode.SKIP()).withCachedData();
    return withSubqueries(cached).flatMap(Reads::leaves).anyMatch(Reads::isUnfilledCache)
        ? query
        : cached;
  }

  /** Whether a plan is a cached frame whose rows have yet to be read. */
  public static boolean isUnfilledCache(LogicalPlan plan) {
    return plan instanceof InMemoryRelation cached
        && !cached.cacheBuilder().isCachedColumnBuffersLoaded();
  }

  /** Whether a query would read a file under a directory that is not in the cache. */
  public static boolean reaches(SparkSession session, LogicalPlan query, Path directory) {
    if (roots(query).stream().noneMatch(root -> overlap(root, directory))) {
      return false;
    }
    LogicalPlan uncached = pastCache(session, query);
    if (holdsAny(directory, roots(uncached))) {
      return true;
    }
    // The directory is a part of a table, so it depends on the partitions that the query selects.
    return withSubqueries(session.sessionState().optimizer().execute(uncached))
        .anyMatch(plan -> selects(plan, List.of(), directory));
  }

  private static boolean selects(LogicalPlan plan, List<Expression> filters, Path directory) {
    FileIndex files = files(plan);
    if (files != null) {
      return Scala.<PartitionDirectory>list(files.listFiles(Scala.seq(filters), Scala.nil()))
          .stream()
          .flatMap(partition -> Scala.<FileStatusWithMetadata>list(partition.files()).stream())
          .anyMatch(file -> holdsAny(directory, List.of(file.getPath())));
    }
    List<Expression> own =
        plan instanceof Filter filter
            ? Expressions.conjuncts(filter.condition()).stream()
                .filter(each -> each.deterministic() && !Expressions.hasSubquery(each))
                .toList()
            : List.of();
    return Trees.children(plan).stream().anyMatch(child -> selects(child, own, directory));
  }

  /** Has the temporary views that read a directory with skim list it again when next used. */
  public static void outdateViews(SparkSession session, Path changed) {
    SessionCatalog catalog = session.sessionState().catalog();
    List<Option<TemporaryViewRelation>> views = new ArrayList<>();
    Scala.<String>list(catalog.getTempViewNames())
        .forEach(name -> views.add(catalog.getRawTempView(name)));
    Scala.<String>list(catalog.globalTempViewManager().listViewNames("*"))
        .forEach(name -> views.add(catalog.getRawGlobalTempView(name)));
    views.stream()
        .filter(view -> view.isDefined() && view.get().plan().isDefined())
        .flatMap(view -> withSubqueries(view.get().plan().get()))
        .flatMap(Reads::leaves)
        .filter(leaf -> table(leaf) != null)
        .filter(leaf -> rootsOf(leaf).anyMatch(root -> overlap(root, changed)))
        .forEach(
            leaf -> {
              if (files(leaf) instanceof LayoutFileIndex listed) {
                listed.outdate();
              }
            });
  }

  /** Whether any of some qualified paths is a directory itself, or lies under it. */
  public static boolean holdsAny(Path directory, List<Path> paths) {
    return paths.stream()
        .flatMap(path -> Stream.iterate(path, Objects::nonNull, Path::getParent))
        .anyMatch(directory::equals);
  }

  private static boolean overlap(Path one, Path other) {
    return holdsAny(one, List.of(other)) || holdsAny(other, List.of(one));
  }

  private static Stream<LogicalPlan> leaves(LogicalPlan plan) {
    return Trees.topmost(plan, node -> node.children().isEmpty()).stream();
  }

  private static Stream<LogicalPlan> withSubqueries(LogicalPlan plan) {
    return Stream.concat(Stream.of(plan), Scala.<LogicalPlan>list(plan.subqueriesAll()).stream());
  }
}
