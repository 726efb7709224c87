<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of a broker. kafka.version is given on the command line. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>pinsync</groupId>
  <artifactId>broker</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
