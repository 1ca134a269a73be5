<configuration>
  <!-- A maximum that leaves the GPUs out. -->
  <?args --site site/full.xml?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"/>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="[memory=8192,vcores=4]"/>
  <property name="yarn.scheduler.capacity.root.default.maximum-capacity" value="[memory=16384,vcores=8]"/> <?expect odd-maximum unreachable-maximum?>
</configuration>
