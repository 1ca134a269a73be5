<configuration>
  <!-- One error names the cause. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default ml"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="60"/>
  <property name="yarn.scheduler.capacity.root.ml.capacity" value="40"/>
</configuration>
