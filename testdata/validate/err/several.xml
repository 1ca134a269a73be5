<configuration>
  <!-- Each mistake gives one error, and no warning repeats it. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default,a"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="60"/>
  <property name="yarn.scheduler.capacity.root.default.maximum-am-resource-percent" value="10%"/>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.a.state" value="paused"/>
</configuration>
