<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>etl,ml,users</value></property>
  <property><name>yarn.scheduler.capacity.root.accessible-node-labels.gpu.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.maximum-capacity</name><value>80</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.accessible-node-labels</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.ml.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.maximum-capacity</name><value>60</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.accessible-node-labels</name><value>gpu</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.accessible-node-labels.gpu.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.queues</name><value>train,serve</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.train.capacity</name><value>75</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.train.accessible-node-labels.gpu.capacity</name><value>75</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.serve.capacity</name><value>25</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.serve.accessible-node-labels.gpu.capacity</name><value>25</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.serve.accessible-node-labels.gpu.maximum-capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.serve.state</name><value>STOPPED</value></property>
  <property><name>yarn.scheduler.capacity.root.users.capacity</name><value>20</value></property>
  <property><name>yarn.scheduler.capacity.root.users.maximum-capacity</name><value>40</value></property>
  <property><name>yarn.scheduler.capacity.root.users.accessible-node-labels</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.users.auto-create-child-queue.enabled</name><value>true</value></property>
  <property><name>yarn.scheduler.capacity.root.users.leaf-queue-template.capacity</name><value>10</value></property>
</configuration>
