<configuration>
  <!-- Guarantees above the size of the cluster. -->
  <?args --site site/plain.xml --nodes count=1,memory=8g,vcores=8 --allow unreachable-maximum?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"/>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/> <?expect oversubscribed?>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="[memory=64Gi,vcores=4]"/>
</configuration>
