<configuration>
  <!-- Real keys where nothing reads them. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.capacity" value="80"/> <?expect ignored-on-root?>
  <property name="yarn.scheduler.capacity.root.accessible-node-labels" value="gpu"/> <?expect ignored-on-root?>
  <property name="yarn.scheduler.capacity.root.user-limit-factor" value="4"/> <?expect not-inherited?>
  <property name="yarn.scheduler.capacity.root.minimum-user-limit-percent" value="100"/> <?expect not-inherited?>
  <property name="yarn.scheduler.capacity.root.leaf-queue-template.capacity" value="10"/> <?expect feature-off?>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.default.ordering-policy.fair.enable-size-based-weight" value="true"/> <?expect feature-off?>
  <property name="yarn.scheduler.capacity.root.default.priority" value="5"/> <?expect ignored-priority?>
  <property name="yarn.scheduler.capacity.root.default.default-application-priority" value="5"/> <?expect ignored-priority?>
  <property name="yarn.scheduler.capacity.root.default.disable_preemption" value="true"/> <?expect feature-off?>
</configuration>
