<?xml version="1.0"?>
<configuration>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.3</value></property>
  <property><name>yarn.scheduler.capacity.queue-mappings</name><value>u:carol:root.users.%user</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>default,test,prod,users</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.accessible-node-labels.fast.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.default.accessible-node-labels</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.default.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.test.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.test.maximum-capacity</name><value>70</value></property>
  <property><name>yarn.scheduler.capacity.root.test.user-limit-factor</name><value>1.5</value></property>
  <property><name>yarn.scheduler.capacity.root.test.minimum-user-limit-percent</name><value>25</value></property>
  <property><name>yarn.scheduler.capacity.root.test.maximum-allocation</name><value>memory-mb=4096,vcores=3,yarn.io/gpu=2</value></property>
  <property><name>yarn.scheduler.capacity.root.test.acl_submit_applications</name><value>alice,bob</value></property>
  <property><name>yarn.scheduler.capacity.root.test.accessible-node-labels</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.prod.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.maximum-capacity</name><value>60</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.queues</name><value>batch,serve</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.acl_submit_applications</name><value> ops</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.accessible-node-labels</name><value>fast</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.accessible-node-labels.fast.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.batch.capacity</name><value>75</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.batch.default-node-label-expression</name><value>fast</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.batch.accessible-node-labels.fast.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.serve.capacity</name><value>25</value></property>
  <property><name>yarn.scheduler.capacity.root.prod.serve.state</name><value>STOPPED</value></property>
  <property><name>yarn.scheduler.capacity.root.users.capacity</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.users.accessible-node-labels</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.users.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.users.auto-create-child-queue.enabled</name><value>true</value></property>
  <property><name>yarn.scheduler.capacity.root.users.leaf-queue-template.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.users.leaf-queue-template.user-limit-factor</name><value>4</value></property>
</configuration>
