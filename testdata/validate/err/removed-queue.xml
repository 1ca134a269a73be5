<configuration>
  <!-- A running queue cannot be removed by a refresh. -->
  <?args --site site/plain.xml --from old/two-queues.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.default.state" value="RUNNING"/>
</configuration>
