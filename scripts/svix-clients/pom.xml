<!-- Only for fetching the client's jars. Java runs Customer.java from its source. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>postbode</groupId>
  <artifactId>customer</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>com.svix</groupId>
      <artifactId>svix</artifactId>
      <version>1.99.1</version>
    </dependency>
  </dependencies>
</project>
