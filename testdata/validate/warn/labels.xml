<configuration>
  <!-- Access without capacity, and capacity without access. -->
  <?args --site site/full.xml --allow unreachable-maximum?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"/>
  <property name="yarn.scheduler.capacity.root.queues" value="default,ml,team"/>
  <property name="yarn.scheduler.capacity.root.default-node-label-expression" value="gpu"/> <?expect default-label-lost?>
  <property name="yarn.scheduler.capacity.root.accessible-node-labels.gpu.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="40"/>
  <property name="yarn.scheduler.capacity.root.default.accessible-node-labels" value=" "/>
  <property name="yarn.scheduler.capacity.root.default.accessible-node-labels.gpu.capacity" value="100"/> <?expect inaccessible-label?>
  <property name="yarn.scheduler.capacity.root.ml.capacity" value="30"/>
  <property name="yarn.scheduler.capacity.root.ml.accessible-node-labels" value="gpu"/> <?expect label-without-capacity?>
  <property name="yarn.scheduler.capacity.root.team.capacity" value="30"/>
  <property name="yarn.scheduler.capacity.root.team.queues" value="a"/>
  <property name="yarn.scheduler.capacity.root.team.a.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.team.a.accessible-node-labels.gpu.capacity" value="100"/> <?expect label-without-capacity?>
</configuration>
