<!-- A Kafka Connect worker with Debezium's JDBC sink, for PostgreSQL alone. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>pinsync</groupId><artifactId>debezium-sink</artifactId><version>1</version>

  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>connect-runtime</artifactId><version>4.2.1</version></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>connect-json</artifactId><version>4.2.1</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
    <!-- In place of the sink's own Hibernate, which some mirrors hold only in part. -->
    <dependency><groupId>org.hibernate.orm</groupId><artifactId>hibernate-agroal</artifactId><version>7.2.19.Final</version></dependency>
    <dependency>
      <groupId>io.debezium</groupId><artifactId>debezium-connector-jdbc</artifactId><version>3.6.0.Final</version>
      <exclusions>
        <exclusion><groupId>com.microsoft.sqlserver</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.mysql</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.oracle.database.jdbc</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.strimzi</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.hibernate</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.hibernate.orm</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.mariadb.jdbc</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <!-- Switches off a repository that the sink inherits and does not need. -->
  <repositories>
    <repository>
      <id>confluent</id><url>file:///unused</url>
      <releases><enabled>false</enabled></releases><snapshots><enabled>false</enabled></snapshots>
    </repository>
  </repositories>
</project>
