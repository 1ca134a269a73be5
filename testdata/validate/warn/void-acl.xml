<configuration>
  <!-- An open ancestor, and open administration, let everyone in. -->
  <?args --site site/full.xml?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"/>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.acl_submit_applications" value=" "/> <?expect void-acl?>
  <property name="yarn.scheduler.capacity.root.default.acl_administer_queue" value="alice"/> <?expect void-acl?>
</configuration>
