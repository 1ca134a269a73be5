<configuration>
  <!-- A refresh does not load the calculator, but the next start does. -->
  <?args --site site/plain.xml --from old/two-queues.xml --allow unreachable-maximum,needs-restart?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="DominantResourceCalculator"/> <?expect restart-fails?>
  <property name="yarn.scheduler.capacity.root.queues" value="default,a"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.default.state" value="RUNNING"/>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="50"/>
</configuration>
