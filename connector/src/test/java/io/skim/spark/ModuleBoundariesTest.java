package io.skim.spark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ModuleBoundariesTest {
  private static final JavaClasses SKIM =
      new ClassFileImporter()
          .withImportOption((ImportOption) location -> !location.contains("/test"))
          .importPackages("io.skim");

  @Test
  void filtersDependOnTheJdkOnly() {
    classes()
        .that()
        .resideInAPackage("io.skim.internal.filters..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("java..", "org.jspecify..", "io.skim.internal.filters..")
        .check(SKIM);
  }

  @Test
  void footerMetadataKnowsNeitherSparkNorHadoop() {
    classes()
        .that()
        .resideInAPackage("io.skim.internal..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "java..",
            "org.jspecify..",
            "io.skim.internal..",
            "org.apache.parquet..",
            "org.apache.arrow..",
            "com.fasterxml.jackson..")
        .check(SKIM);
  }

  @Test
  void theConnectorsPackagesFormNoCycle() {
    slices().matching("io.skim.spark.internal.(*)..").should().beFreeOfCycles().check(SKIM);
  }
}
