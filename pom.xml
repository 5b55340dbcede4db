<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.skim</groupId>
  <artifactId>skim-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>skim</name>
  <description>Lakehouse-style skipping for plain Parquet directories in Apache Spark</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>filters</module>
    <module>footer-metadata</module>
    <module>pages</module>
    <module>connector</module>
    <module>it/first-release</module>
    <module>it</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>

    <!-- The default Spark line. Each spark-* profile overrides what differs from it. -->
    <spark.line>4.1</spark.line>
    <!-- The line's last patch release, which the jar is built on, and its first. -->
    <spark.version>4.1.4</spark.version>
    <spark.first>${spark.line}.0</spark.first>
    <scala.binary>2.13</scala.binary>
    <parquet.version>1.16.0</parquet.version>
    <hadoop.version>3.4.2</hadoop.version>
    <arrow.version>18.3.0</arrow.version>
    <!-- The Comet that tests run with. There is none for the lines after 4.1. -->
    <comet.artifact>comet-spark-spark${spark.line}_${scala.binary}</comet.artifact>
    <comet.version>1.2.0</comet.version>
    <!-- Which side of each change in Spark's internals the line is on: see connector/src/main/shims. -->
    <shim.40>since</shim.40>
    <shim.42>before</shim.42>
    <shim.43>before</shim.43>

    <!-- What spark-submit passes to a Java 17 JVM. -->
    <spark.jvm.args>-XX:+IgnoreUnrecognizedVMOptions
      --add-opens=java.base/java.lang=ALL-UNNAMED
      --add-opens=java.base/java.lang.invoke=ALL-UNNAMED
      --add-opens=java.base/java.lang.reflect=ALL-UNNAMED
      --add-opens=java.base/java.io=ALL-UNNAMED
      --add-opens=java.base/java.net=ALL-UNNAMED
      --add-opens=java.base/java.nio=ALL-UNNAMED
      --add-opens=java.base/java.util=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED
      --add-opens=java.base/jdk.internal.ref=ALL-UNNAMED
      --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
      --add-opens=java.base/sun.nio.cs=ALL-UNNAMED
      --add-opens=java.base/sun.security.action=ALL-UNNAMED
      --add-opens=java.base/sun.util.calendar=ALL-UNNAMED
      -Dio.netty.tryReflectionSetAccessible=true</spark.jvm.args>
    <!-- Tests run many small queries once each, which the quick compiler serves best. -->
    <test.jvm.args>-Xms1g -Xmx1g -Xss4m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
      -XX:ReservedCodeCacheSize=400m -XX:MetaspaceSize=400m</test.jvm.args>
    <!-- The folder with the hazard tables and Parquet's public test files. -->
    <test.shared>${maven.multiModuleProjectDirectory}/../shared</test.shared>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <!-- One folder a Spark line, so that switching profiles needs no clean. -->
    <outputDirectory>${project.build.directory}/spark-${spark.line}/classes</outputDirectory>
    <testOutputDirectory>${project.build.directory}/spark-${spark.line}/test-classes</testOutputDirectory>

    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
          <configuration>
            <forceCreation>true</forceCreation>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <argLine>${test.jvm.args} ${spark.jvm.args}</argLine>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <trimStackTrace>false</trimStackTrace>
            <environmentVariables>
              <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
              <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
            </environmentVariables>
            <systemPropertyVariables>
              <skim.shared>${test.shared}</skim.shared>
              <jqwik.database>${project.build.directory}/jqwik-database</jqwik.database>
              <jqwik.reporting.onlyfailures>true</jqwik.reporting.onlyfailures>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.5.4</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>build-helper-maven-plugin</artifactId>
          <version>3.6.1</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.6.3</version>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.10.4</version>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
            </includes>
            <googleJavaFormat>
              <version>1.28.0</version>
            </googleJavaFormat>
            <removeUnusedImports/>
          </java>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-checkstyle-plugin</artifactId>
        <version>3.6.0</version>
        <configuration>
          <configLocation>${maven.multiModuleProjectDirectory}/config/checkstyle.xml</configLocation>
          <sourceDirectories>
            <sourceDirectory>${project.basedir}/src</sourceDirectory>
          </sourceDirectories>
          <consoleOutput>true</consoleOutput>
        </configuration>
        <dependencies>
          <dependency>
            <groupId>com.puppycrawl.tools</groupId>
            <artifactId>checkstyle</artifactId>
            <version>12.3.1</version>
          </dependency>
        </dependencies>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>spark-3.5</id>
      <properties>
        <spark.line>3.5</spark.line>
        <spark.version>3.5.10</spark.version>
        <scala.binary>2.12</scala.binary>
        <parquet.version>1.13.1</parquet.version>
        <hadoop.version>3.3.4</hadoop.version>
        <arrow.version>12.0.1</arrow.version>
        <comet.version>0.12.0</comet.version>
        <shim.40>before</shim.40>
      </properties>
    </profile>
    <profile>
      <id>spark-4.0</id>
      <properties>
        <spark.line>4.0</spark.line>
        <spark.version>4.0.5</spark.version>
        <parquet.version>1.15.2</parquet.version>
        <hadoop.version>3.4.1</hadoop.version>
        <arrow.version>18.1.0</arrow.version>
        <comet.version>1.1.0</comet.version>
      </properties>
    </profile>
    <profile>
      <id>spark-4.1</id>
    </profile>
    <profile>
      <id>spark-4.2</id>
      <properties>
        <spark.line>4.2</spark.line>
        <spark.version>4.2.1</spark.version>
        <parquet.version>1.17.0</parquet.version>
        <hadoop.version>3.5.0</hadoop.version>
        <arrow.version>19.0.0</arrow.version>
        <shim.42>since</shim.42>
      </properties>
    </profile>
    <profile>
      <id>spark-4.3</id>
      <properties>
        <spark.line>4.3</spark.line>
        <spark.version>4.3.0</spark.version>
        <parquet.version>1.17.0</parquet.version>
        <hadoop.version>3.5.0</hadoop.version>
        <arrow.version>19.0.0</arrow.version>
        <shim.42>since</shim.42>
        <shim.43>since</shim.43>
      </properties>
    </profile>

    <!-- The linter on all code, and the type checks on the source: mvn -Plint compile -->
    <profile>
      <id>lint</id>
      <properties>
        <!-- javac's -Werror, which stops at the first file. Set it to false to list every warning. -->
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-checkstyle-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <!-- Compile even what a plain build has left up to date. -->
                  <staleMillis>-2000000000</staleMillis>
                  <showWarnings>true</showWarnings>
                  <compilerArgs>
                    <!-- classfile and path report on Spark's jars, not on this source. -->
                    <arg>-Xlint:all,-classfile,-path,-processing</arg>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.skim -XepExcludedPaths:.*/generated-sources/.*</arg>
                  </compilerArgs>
                  <annotationProcessorPaths combine.children="append">
                    <path>
                      <groupId>com.google.errorprone</groupId>
                      <artifactId>error_prone_core</artifactId>
                      <version>2.42.0</version>
                    </path>
                    <path>
                      <groupId>com.uber.nullaway</groupId>
                      <artifactId>nullaway</artifactId>
                      <version>0.14.4</version>
                    </path>
                  </annotationProcessorPaths>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- The Delta layout plug-in: mvn -Pdelta -pl delta-layout -am verify -->
    <profile>
      <id>delta</id>
      <modules>
        <module>delta-layout</module>
      </modules>
    </profile>

    <!-- Spark's own test suites, with skim as the Parquet reader: spark-suites/run -->
    <profile>
      <id>spark-suites</id>
      <modules>
        <module>spark-suites</module>
      </modules>
    </profile>
  </profiles>
</project>
