<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.afterword</groupId>
    <artifactId>afterword-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>afterword-demo</artifactId>
  <description>The command line's demo, with the PostgreSQL that it runs on</description>

  <properties>
    <module.name>dev.afterword.demo</module.name>
    <maven.install.skip>true</maven.install.skip>
    <!-- The jar carries PostgreSQL only for the system that builds it, which halves its size. -->
    <demo.system>linux</demo.system>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>afterword-cli</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>afterword-local-postgres</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.afterword</groupId>
      <artifactId>test-support</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>org.slf4j</groupId>
          <artifactId>slf4j-simple</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- target/afterword-demo.jar: what the demo needs besides afterword.jar, which it expects in the same folder. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/afterword-demo.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <excludes>org.postgresql:*,org.slf4j:*,commons-io:*,org.apache.commons:commons-lang3</excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>io.zonky.test.postgres:*</artifact>
                  <includes>
                    <include>postgres-${demo.system}-*</include>
                  </includes>
                </filter>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>dev.afterword.cli.Main</mainClass>
                  <manifestEntries>
                    <Class-Path>afterword.jar</Class-Path>
                    <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>mac</id>
      <activation>
        <os>
          <family>mac</family>
        </os>
      </activation>
      <properties>
        <demo.system>darwin</demo.system>
      </properties>
    </profile>
    <profile>
      <id>windows</id>
      <activation>
        <os>
          <family>windows</family>
        </os>
      </activation>
      <properties>
        <demo.system>windows</demo.system>
      </properties>
    </profile>
  </profiles>
</project>
