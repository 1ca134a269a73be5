<?xml version="1.0"?>
<configuration>
  <property><name>yarn.acl.enable</name><value>true</value></property>
  <property><name>yarn.node-labels.enabled</name><value>true</value></property>
  <property><name>yarn.resource-types</name><value>yarn.io/gpu</value></property>
  <property><name>ssl.client.truststore.password</name><value>not-for-snapshots</value></property>
</configuration>
