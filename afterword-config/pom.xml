<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.afterword</groupId>
    <artifactId>afterword-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>afterword-config</artifactId>
  <description>The relay's settings: one model for YAML and for Spring properties</description>

  <properties>
    <module.name>dev.afterword.config</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>afterword-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>afterword-webhook</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>afterword-bullmq</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>afterword-kafka</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>afterword-rabbitmq</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>afterword-dashboard</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <!-- For ConfigFile alone. -->
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
      <version>3.2</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-text</artifactId>
      <version>1.15.0</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>test-support</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
