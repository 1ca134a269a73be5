<configuration>
  <!-- The warning names the cause of the error. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default,a"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="60"/>
  <property name="yarn.scheduler.capacity.root.a.capcity" value="40"/> <?expect unknown-key?>
</configuration>
