<configuration>
  <!-- Outside legacy queue mode Hadoop checks no sums. -->
  <?args --site site/plain.xml --allow unreachable-maximum?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"/>
  <property name="yarn.scheduler.capacity.legacy-queue-mode.enabled" value="false"/>
  <property name="yarn.scheduler.capacity.root.queues" value="default,a,b,c"/> <?expect uneven-shares no-capacity?>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="70"/>
  <property name="yarn.scheduler.capacity.root.default.maximum-capacity" value="0"/> <?expect odd-maximum?>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.b.capacity" value="5e1"/> <?expect misread-capacity?>
</configuration>
