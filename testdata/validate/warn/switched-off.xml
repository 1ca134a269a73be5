<configuration>
  <!-- ACLs and labels on a site that has neither. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.acl_submit_applications" value="alice"/> <?expect acls-off?>
  <property name="yarn.scheduler.capacity.root.acl_administer_queue" value="alice"/>
  <property name="yarn.scheduler.capacity.root.accessible-node-labels.gpu.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.default.accessible-node-labels.gpu.capacity" value="100"/> <?expect labels-off?>
</configuration>
