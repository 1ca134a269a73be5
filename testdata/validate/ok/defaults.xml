<configuration>
  <!-- Defaults written out, as distributions ship them. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.maximum-applications" value="10000"/>
  <property name="yarn.scheduler.capacity.maximum-am-resource-percent" value="0.1"/>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator"/>
  <property name="yarn.scheduler.capacity.node-locality-delay" value="40"/>
  <property><name>yarn.scheduler.capacity.queue-mappings</name><value></value></property>
  <property name="yarn.scheduler.capacity.queue-mappings-override.enable" value="false"/>
  <property name="yarn.scheduler.capacity.root.queues" value="default,"/>
  <property name="yarn.scheduler.capacity.root.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.accessible-node-labels" value="*"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.default.maximum-capacity" value="-1"/>
  <property name="yarn.scheduler.capacity.root.default.user-limit-factor" value="1"/>
  <property name="yarn.scheduler.capacity.root.default.priority" value="0"/>
  <property name="yarn.scheduler.capacity.root.default.acl_submit_applications" value="*"/>
  <property name="yarn.scheduler.capacity.root.default.acl_administer_queue" value="*"/>
  <property name="yarn.scheduler.capacity.root.default.acl_application_max_priority" value="*"/>
  <property name="yarn.scheduler.capacity.root.default.maximum-application-lifetime" value="-1"/>
</configuration>
