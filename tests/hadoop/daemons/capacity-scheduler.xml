<?xml version="1.0" encoding="UTF-8"?>
<!-- The queues of the shared test clusters, which have 64 GiB, 64 vcores and 8 GPUs. -->
<configuration>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>default,test,small</value></property>
  <!-- May take the whole cluster. -->
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.default.user-limit-factor</name><value>2</value></property>
  <!-- 24 GiB and 3 GPUs, and no more. -->
  <property><name>yarn.scheduler.capacity.root.test.capacity</name><value>37.5</value></property>
  <property><name>yarn.scheduler.capacity.root.test.maximum-capacity</name><value>37.5</value></property>
  <!-- 8 GiB and no more, for tests that fill a queue. -->
  <property><name>yarn.scheduler.capacity.root.small.capacity</name><value>12.5</value></property>
  <property><name>yarn.scheduler.capacity.root.small.maximum-capacity</name><value>12.5</value></property>
</configuration>
