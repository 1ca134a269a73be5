<configuration>
  <!-- ACLs that name others than were meant. -->
  <?args --site site/full.xml?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"/>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.acl_submit_applications" value="alice, bob"/> <?expect misread-acl?>
  <property name="yarn.scheduler.capacity.root.acl_administer_queue" value="&#10;    alice&#10;"/> <?expect misread-acl?>
  <property name="yarn.scheduler.capacity.root.default.acl_submit_applications" value="alice,*"/> <?expect misread-acl?>
  <property name="yarn.scheduler.capacity.root.default.acl_administer_queue" value="%user admins"/> <?expect misread-acl?>
  <property name="yarn.scheduler.capacity.root.default.acl_application_max_priority" value="[group=ml max_priority=0]"/> <?expect misread-acl?>
</configuration>
