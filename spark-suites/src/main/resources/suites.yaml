# The suites that spark-suites/run runs. Every test of a suite must pass, except:
#   leftOut      tests that name a host. They are never started.
#   excused      tests that assert Spark's own plan node or class. Each must fail, with the text
#                under "failure" in its error.
#   switchedOff  tests that assert that a scan lacks what skim adds. Each must pass with that off.
# Before you add a suite or change Spark's version, search the suite's source for hosts and URIs.

- suite: org.apache.spark.sql.execution.datasources.parquet.ParquetV1QuerySuite
  excused:
    - reason: Asks FileSourceScanExec whether it gives batches.
      failure: None.get
      tests:
        - returning batch for wide table
  switchedOff:
    - reason: Takes FilterExec out of the plan, and expects rows that fail it. skim's scan drops them.
      setting: spark.skim.lateMaterialization.enabled
      tests:
        - "SPARK-26677: negated null-safe equality comparison should not filter matched row groups"

- suite: org.apache.spark.sql.execution.datasources.parquet.ParquetIOSuite
  leftOut:
    - reason: Looks up the host of hdfs://nonexistent.
      tests:
        - SPARK-6330 regression test

- suite: io.skim.suites.SkimFilterSuite
  excused:
    - reason: >-
        Takes FilterExec out of the plan, and counts the rows that FileSourceScanExec gives through
        parquet-java's record filter.
      failure: 2 did not equal 1
      tests:
        - SPARK-11661 Still pushdown filters returned by unhandledFilters
    - reason: Counts row groups by a test hook in Spark's class SpecificParquetRecordReaderBase.
      failure: 0 was not greater than 0
      tests:
        - filter pushdown - StringPredicate
  switchedOff:
    - reason: Take FilterExec out of the plan, and expect rows that fail it. skim's scan drops them.
      setting: spark.skim.lateMaterialization.enabled
      tests:
        - "SPARK-31026: Parquet predicate pushdown for fields having dots in the names"
        - "SPARK-17091: Convert IN predicate to Parquet filter push-down"
        - Support Parquet column index

- suite: org.apache.spark.sql.execution.datasources.parquet.ParquetSchemaSuite

- suite: io.skim.suites.SkimSchemaPruningSuite

- suite: org.apache.spark.sql.execution.datasources.parquet.ParquetV1PartitionDiscoverySuite
  leftOut:
    - reason: Name hosts, as in hdfs://host:9000/path. They only parse paths, and read no file.
      tests:
        - parse invalid partitioned directories
        - parse partition
        - parse partition with base paths
        - parse partitions
        - parse partitions with type inference disabled

- suite: org.apache.spark.sql.execution.datasources.parquet.ParquetFieldIdIOSuite

- suite: org.apache.spark.sql.execution.datasources.parquet.ParquetRebaseDatetimeV1Suite

- suite: org.apache.spark.sql.execution.datasources.parquet.ParquetTypeWideningSuite

- suite: org.apache.spark.sql.execution.datasources.parquet.ParquetRowIndexSuite
  excused:
    # This is every V1 case, and each stops before it compares row indexes. The next suite does that.
    - reason: Count the partitions of FileSourceScanExec, once the query has run.
      failure: 0 was not greater than 0
      tests:
        - row index generation - parquet-mr reader
        - row index generation - parquet-mr reader, filtered
        - row index generation - parquet-mr reader, filtered, small pages
        - row index generation - parquet-mr reader, filtered, small pages, small row groups
        - row index generation - parquet-mr reader, filtered, small pages, small row groups, small splits
        - row index generation - parquet-mr reader, filtered, small row groups
        - row index generation - parquet-mr reader, filtered, small row groups, small splits
        - row index generation - parquet-mr reader, small pages
        - row index generation - parquet-mr reader, small pages, small row groups
        - row index generation - parquet-mr reader, small pages, small row groups, small splits
        - row index generation - parquet-mr reader, small row groups
        - row index generation - parquet-mr reader, small row groups, small splits
        - row index generation - vectorized reader
        - row index generation - vectorized reader, filtered
        - row index generation - vectorized reader, filtered, small pages
        - row index generation - vectorized reader, filtered, small pages, small row groups
        - row index generation - vectorized reader, filtered, small pages, small row groups, small splits
        - row index generation - vectorized reader, filtered, small row groups
        - row index generation - vectorized reader, filtered, small row groups, small splits
        - row index generation - vectorized reader, small pages
        - row index generation - vectorized reader, small pages, small row groups
        - row index generation - vectorized reader, small pages, small row groups, small splits
        - row index generation - vectorized reader, small row groups
        - row index generation - vectorized reader, small row groups, small splits

- suite: org.apache.spark.sql.execution.datasources.parquet.ParquetFileMetadataStructRowIndexSuite

- suite: org.apache.spark.sql.execution.datasources.FileMetadataStructSuite
  excused:
    - reason: Ask FileSourceScanExec for its selected files.
      failure: None.get
      tests:
        - "metadata struct (parquet): filter"
        - "metadata struct (parquet): filter on metadata and user data"
    - reason: Ask FileSourceScanExec for its metadata columns.
      failure: None.get
      tests:
        - "metadata struct (parquet): prune metadata schema in projects"
        - "metadata struct (parquet): prune metadata schema in filters"
        - "metadata struct (parquet): prune metadata schema in projects and filters"
    - reason: Looks for a LogicalRelation in the optimized plan.
      failure: optimizedPlan.exists
      tests:
        - "SPARK-43422: Keep tags during optimization when adding metadata columns"

- suite: org.apache.spark.sql.FileBasedDataSourceSuite
  excused:
    - reason: Asks FileSourceScanLike for its data filters.
      failure: List() did not contain
      tests:
        - "SPARK-41017: filter pushdown with nondeterministic predicates"

- suite: io.skim.suites.SkimPartitionPruningSuiteAEOff
  excused:
    - reason: Asks FileSourceScanExec for its metrics.
      failure: scanOption.isDefined was false
      tests:
        - static scan metrics
  switchedOff:
    - reason: Assert that some joins get no pruning filter. skim prunes by the keys of more joins.
      setting: spark.skim.joinKeys.enabled
      tests:
        - DPP triggers only for certain types of query
        - filtering ratio policy fallback
        - Plan broadcast pruning only when the broadcast can be reused
        - "SPARK-38148: Do not add dynamic partition pruning if there exists static partition pruning"

- suite: io.skim.suites.SkimPartitionPruningSuiteAEOn

- suite: org.apache.spark.sql.SubquerySuite
  excused:
    - reason: Matches the plan against FileSourceScanExec, once the rows have passed.
      failure: FileSourceScanExec
      tests:
        - "SPARK-26893: Allow pushdown of partition pruning subquery filters to file source"
    - reason: Counts FileSourceScanExec nodes, once the first query's rows have passed.
      failure: 0 did not equal 1
      tests:
        - "SPARK-43402: FileSourceScanExec supports push down data filter with scalar subquery"
