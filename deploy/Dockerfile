# The command line, without the demo. Build the jar first, then the image:
#   mvn -Dquick -DskipTests -pl afterword-cli -am package
#   docker build -f deploy/Dockerfile -t afterword:0.2.0 afterword-cli/target

# Any image with Java 17 or later on its PATH will do.
ARG BASE=eclipse-temurin:21-jre
FROM ${BASE}

COPY afterword.jar /opt/afterword/afterword.jar

# By number, so that Kubernetes can tell that it is not root.
USER 65532:65532
ENV LC_ALL=C.UTF-8
EXPOSE 8080

# Java is the first process, so it gets SIGTERM itself. Without its performance file it writes nothing at the start.
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=60", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData", "-jar", "/opt/afterword/afterword.jar"]
CMD ["relay", "--config", "/etc/afterword/relay.yaml"]
