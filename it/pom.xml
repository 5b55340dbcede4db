<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.skim</groupId>
    <artifactId>skim-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>skim-it</artifactId>
  <name>skim integration tests</name>
  <description>The built jar, from outside: spark-submit, a cluster, S3, PySpark and Connect.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <!-- Whether a missing program fails its tests instead of skipping them. -->
    <it.requirePrograms>false</it.requirePrograms>
    <!-- A Python that has the PySpark of this Spark line, and the MinIO server. -->
    <it.python>python3</it.python>
    <it.minio>minio</it.minio>
  </properties>

  <dependencies>
    <!-- What is in compile scope becomes the Spark installation that the tests start. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.binary}</artifactId>
      <version>${spark.version}</version>
    </dependency>
    <!-- Only so that the jar is built first. -->
    <dependency>
      <groupId>io.skim</groupId>
      <artifactId>skim-spark</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Only so that the list of that release's jars is written first. -->
    <dependency>
      <groupId>io.skim</groupId>
      <artifactId>skim-it-first-release</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-tree</artifactId>
      <version>9.8</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <version>2.0.5</version>
      <scope>test</scope>
      <!-- These would displace the versions that Spark brings. -->
      <exclusions>
        <exclusion>
          <groupId>org.apache.commons</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.slf4j</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.fasterxml.jackson.core</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <finalName>skim-it-spark-${spark.line}</finalName>
    <testResources>
      <testResource>
        <directory>src/test/filtered</directory>
        <filtering>true</filtering>
      </testResource>
    </testResources>

    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/spark-${spark.line}/spark-jars</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <argLine>${test.jvm.args}</argLine>
          <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
          <trimStackTrace>false</trimStackTrace>
          <reportsDirectory>${project.build.directory}/spark-${spark.line}/failsafe-reports</reportsDirectory>
          <summaryFile>${project.build.directory}/spark-${spark.line}/failsafe-reports/summary.xml</summaryFile>
          <environmentVariables>
            <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
          </environmentVariables>
          <systemPropertyVariables>
            <jqwik.database>${project.build.directory}/jqwik-database</jqwik.database>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The tests with a real Comet, whose jar is about 100 MB. For Spark 3.5 to 4.1. -->
    <profile>
      <id>comet-it</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>comet</id>
                <phase>package</phase>
                <goals>
                  <goal>copy</goal>
                </goals>
                <configuration>
                  <artifactItems>
                    <artifactItem>
                      <groupId>org.apache.datafusion</groupId>
                      <artifactId>${comet.artifact}</artifactId>
                      <version>${comet.version}</version>
                      <destFileName>comet.jar</destFileName>
                    </artifactItem>
                  </artifactItems>
                  <outputDirectory>${project.build.directory}/spark-${spark.line}</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- The S3 tests. They are optional because the AWS SDK is a download of over 600 MB. -->
    <profile>
      <id>s3</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-aws</artifactId>
          <version>${hadoop.version}</version>
        </dependency>
      </dependencies>
    </profile>

    <!-- Times skim and Spark's reader on a slow S3. Start it with it/s3-latency. -->
    <profile>
      <id>s3-latency</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>integration-test</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <classpathScope>test</classpathScope>
                  <environmentVariables>
                    <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
                  </environmentVariables>
                  <arguments>
                    <argument>-XX:TieredStopAtLevel=1</argument>
                    <argument>-classpath</argument>
                    <classpath/>
                    <argument>io.skim.it.S3Latency</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
