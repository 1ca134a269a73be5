<configuration>
  <!-- A refresh that does less than it seems to. -->
  <?args --site site/plain.xml --from old/two-queues.xml --allow unreachable-maximum?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"/> <?expect needs-restart?>
  <property name="yarn.scheduler.capacity.root.queues" value="default,a"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="50"/> <?expect stays-stopped?>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="50"/>
</configuration>
