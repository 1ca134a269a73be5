<configuration>
  <!-- Nothing more is said of a file that cannot be read. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queus" value="default"/>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>100</vaule></property>
</configuration>
