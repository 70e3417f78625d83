<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!--
    Each module here stands for a user's application, and writes its class path to target/classpath for a test to run
    on. There is no parent, because the versions that Afterword's own build manages must not apply.
  -->
  <groupId>dev.afterword</groupId>
  <artifactId>class-paths</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <modules>
    <module>boot</module>
    <module>jackson-2.19</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <phase>process-test-classes</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- Only so that `mvn spotless:apply` works from the root. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
