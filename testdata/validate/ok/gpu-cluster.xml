<configuration>
  <!-- Labels, GPUs, ACLs and mappings, all done right. -->
  <?args --site site/full.xml --nodes count=4,memory=64g,vcores=16 --nodes count=2,memory=64g,vcores=16,gpus=4,label=gpu?>
  <property name="yarn.scheduler.capacity.resource-calculator" value="org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"/>
  <property name="share" value="50"/>
  <property name="yarn.scheduler.capacity.queue-mappings" value="u:alice:ml,g:staff:default,u:%user:default"/>
  <property name="yarn.scheduler.capacity.user.first.last.max-parallel-apps" value="5"/>
  <property name="yarn.scheduler.capacity.root.queues" value="default,ml"/>
  <property name="yarn.scheduler.capacity.root.ordering-policy" value="priority-utilization"/>
  <property name="yarn.scheduler.capacity.root.acl_submit_applications" value=" "/>
  <property name="yarn.scheduler.capacity.root.acl_administer_queue" value=" admins"/>
  <property name="yarn.scheduler.capacity.root.accessible-node-labels.gpu.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="${share}"/>
  <property name="yarn.scheduler.capacity.root.default.user-limit-factor" value="2"/>
  <property name="yarn.scheduler.capacity.root.default.accessible-node-labels" value=" "/>
  <property name="yarn.scheduler.capacity.root.default.acl_submit_applications" value="*"/>
  <property name="yarn.scheduler.capacity.root.ml.capacity" value="${share}"/>
  <property name="yarn.scheduler.capacity.root.ml.priority" value="1"/>
  <property name="yarn.scheduler.capacity.root.ml.user-limit-factor" value="-1"/>
  <property name="yarn.scheduler.capacity.root.ml.user-settings.first.last.weight" value="0.5"/>
  <property name="yarn.scheduler.capacity.root.ml.accessible-node-labels" value="gpu"/>
  <property name="yarn.scheduler.capacity.root.ml.accessible-node-labels.gpu.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.ml.maximum-allocation" value="memory=4G,vcores=2,gpu=2"/>
  <property name="yarn.scheduler.capacity.root.ml.acl_submit_applications" value="alice,bob ml, research"/>
</configuration>
