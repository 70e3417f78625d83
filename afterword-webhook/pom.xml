<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.afterword</groupId>
    <artifactId>afterword-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>afterword-webhook</artifactId>
  <description>Signed webhooks: the destination and the verifier</description>

  <properties>
    <module.name>dev.afterword.webhook</module.name>
    <jetty.version>12.1.15</jetty.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>afterword-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-client</artifactId>
      <version>${jetty.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>test-support</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.standardwebhooks</groupId>
      <artifactId>standardwebhooks</artifactId>
      <version>1.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- A heap far smaller than the tests' replies, and host names that lead to loopback alone. -->
          <argLine>
            -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx64m -XX:+ExitOnOutOfMemoryError
            -Djdk.net.hosts.file=src/test/resources/hosts
          </argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
