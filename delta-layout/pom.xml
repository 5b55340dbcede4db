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

  <artifactId>skim-delta-layout</artifactId>
  <name>skim Delta layout</name>
  <description>A layout plug-in by which skim reads Delta tables</description>

  <properties>
    <delta.version>4.4.1</delta.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.skim</groupId>
      <artifactId>skim-spark</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.binary}</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>

    <!-- Shaded in. What these need besides is in Spark. -->
    <dependency>
      <groupId>io.delta</groupId>
      <artifactId>delta-kernel-api</artifactId>
      <version>${delta.version}</version>
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.delta</groupId>
      <artifactId>delta-kernel-defaults</artifactId>
      <version>${delta.version}</version>
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.delta</groupId>
      <artifactId>delta-storage</artifactId>
      <version>${delta.version}</version>
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>

    <!-- Delta's own reader and writer, which the tests compare with. -->
    <dependency>
      <groupId>io.delta</groupId>
      <artifactId>delta-spark_${spark.line}_${scala.binary}</artifactId>
      <version>${delta.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>io.delta:*</include>
                </includes>
              </artifactSet>
              <!-- Delta's Spark connector brings its own version of Kernel. -->
              <relocations>
                <relocation>
                  <pattern>io.delta</pattern>
                  <shadedPattern>io.skim.delta.internal.shaded</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>io.delta:*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>org/apache/spark/**</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- The tests use the shaded jar, so they run once it is built. -->
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
            <configuration>
              <classesDirectory>${project.build.directory}/${project.build.finalName}.jar</classesDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
