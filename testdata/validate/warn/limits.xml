<configuration>
  <!-- Limits on users, masters and containers. -->
  <?args --site site/full.xml?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"/>
  <property name="yarn.scheduler.capacity.maximum-am-resource-percent" value="10"/> <?expect am-fraction?>
  <property name="yarn.scheduler.capacity.root.queues" value="default,a,b"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="40"/> <?expect unreachable-maximum?>
  <property name="yarn.scheduler.capacity.root.default.maximum-allocation" value="memory=4096,vcores=4,gpu=1"/> <?expect small-allocation?>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="30"/>
  <property name="yarn.scheduler.capacity.root.a.maximum-allocation" value="memory-mb=4096,vcores=4"/> <?expect small-allocation?>
  <property name="yarn.scheduler.capacity.root.a.maximum-allocation-mb" value="2048"/> <?expect small-allocation?>
  <property name="yarn.scheduler.capacity.root.a.minimum-user-limit-percent" value="150"/> <?expect odd-limit?>
  <property name="yarn.scheduler.capacity.root.b.capacity" value="30"/>
  <property name="yarn.scheduler.capacity.root.b.user-limit-factor" value="2"/>
  <property name="yarn.scheduler.capacity.root.b.user-settings.bob.weight" value="0"/> <?expect odd-limit?>
</configuration>
