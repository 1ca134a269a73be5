<configuration>
  <!-- What shows only on nodes. -->
  <?args --site site/full.xml --nodes count=1,memory=100g,vcores=100,gpus=10 --allow unreachable-maximum?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"/>
  <property name="yarn.scheduler.capacity.root.queues" value="default,a,tiny"/>
  <property name="yarn.scheduler.capacity.root.accessible-node-labels.ssd.capacity" value="100"/> <?expect unknown-label?>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="70"/> <?expect rounded-share?>
  <property name="yarn.scheduler.capacity.root.default.accessible-node-labels.ssd.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="29.5"/>
  <property name="yarn.scheduler.capacity.root.tiny.capacity" value="0.5"/>
  <property name="yarn.scheduler.capacity.root.tiny.maximum-capacity" value="0.5"/> <?expect below-one-container?>
</configuration>
