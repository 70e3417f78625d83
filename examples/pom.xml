<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.afterword</groupId>
    <artifactId>afterword-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>examples</artifactId>
  <packaging>pom</packaging>
  <description>Runnable examples</description>

  <properties>
    <module.name>dev.afterword.examples</module.name>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <modules>
    <module>bullmq</module>
    <module>recipes</module>
    <module>spring-shop</module>
  </modules>
</project>
