<configuration>
  <!-- Keys that Hadoop never looks up. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.default.maximum-capcity" value="50"/> <?expect unknown-key?>
  <property name="yarn.scheduler.capacity.root.default.maximum.capacity" value="50"/> <?expect unknown-key?>
  <property name="yarn.scheduler.capacity.root.default.disable-preemption" value="true"/> <?expect unknown-key?>
  <property name="yarn.scheduler.capacity.root.default.acl_submit_jobs" value="*"/> <?expect unknown-key?>
  <property name="yarn.scheduler.capacity.root.default.accessible-node-label.gpu.capacity" value="50"/> <?expect unknown-key?>
  <property name="yarn.scheduler.capacity.root.default.node-locality-delay" value="10"/> <?expect unknown-key?>
  <property name="yarn.scheduler.capacity.queue-mappings-override.enabled" value="true"/> <?expect unknown-key?>
  <property name="yarn.scheduler.capacity.maximum-capacity" value="50"/> <?expect unknown-key?>
  <property name="yarn.scheduler.capacity.default.user-limit-factor" value="2"/> <?expect missing-root?>
  <property name="yarn.scheduler.capacity.Root.default.user-limit-factor" value="2"/> <?expect missing-root?>
  <property name="root.default.state" value="STOPPED"/> <?expect missing-prefix?>
  <property name="yarn.scheduler.capcity.maximum-applications" value="5"/> <?expect missing-prefix?>
  <property name="yarn.nodemanager.resource.memory-mb" value="8192"/> <?expect foreign-key?>
  <property name="yarn.acl.enable" value="true"/> <?expect foreign-key?>
</configuration>
