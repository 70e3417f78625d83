<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.afterword</groupId>
    <artifactId>class-paths-boot</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>class-path-boot-3-oldest</artifactId>
  <packaging>pom</packaging>

  <properties>
    <spring-boot.version>3.5.0</spring-boot.version>
  </properties>
</project>
