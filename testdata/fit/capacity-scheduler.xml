<?xml version="1.0"?>
<configuration>
  <property>
    <name>yarn.scheduler.capacity.resource-calculator</name>
    <value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>test,ml</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.test.capacity</name>
    <value>[memory-mb=12Gi, vcores=6, yarn.io/gpu=10]</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.test.user-limit-factor</name>
    <value>1</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.capacity</name>
    <value>[memory-mb=64Gi, vcores=16, yarn.io/gpu=32]</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.maximum-capacity</name>
    <value>[memory-mb=64Gi, vcores=16, yarn.io/gpu=32]</value>
  </property>
</configuration>
