<configuration>
  <!-- ACLs, node labels and GPUs are on. -->
  <property name="yarn.acl.enable" value="true"/>
  <property name="yarn.node-labels.enabled" value="true"/>
  <property name="yarn.resource-types" value="yarn.io/gpu"/>
</configuration>
