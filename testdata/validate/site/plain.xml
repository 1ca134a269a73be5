<configuration>
  <!-- Hadoop's defaults. -->
</configuration>
