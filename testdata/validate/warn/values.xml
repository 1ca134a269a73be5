<configuration>
  <!-- Values that are lost or misread. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="60"/> <?expect duplicate-key?>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.maximum-applications" value="100" final="true"/>
  <property name="yarn.scheduler.capacity.maximum-applications" value="200"/> <?expect duplicate-key?>
  <property name="yarn.scheduler.capacity.node-locality-delay" value="10"/>
  <property><name>yarn.scheduler.capacity.node-locality-delay</name><value/></property> <?expect empty-value?>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value/></property> <?expect empty-value?>
  <property name="yarn.scheduler.capacity.queue-mappings-override.enable" value="yes"/> <?expect bad-boolean?>
  <property><name>yarn.scheduler.capacity.root.state</name><value/><final>true</final></property> <?expect empty-value?>
  <property name="yarn.scheduler.capacity.user.alice.max-parallel-apps" value="five"/> <?expect late-number?>
</configuration>
