//! What makes Hadoop refuse a queue tree, at start or at a refresh.

use crate::diagnostic::rules;

rules! {
    CHILDREN_SUM: Error "children-sum", "The percentages of a parent's children do not add up to 100",
    "In legacy queue mode the children's percentages must add up to 100, within 0.05, on every label that the \
     parent has a key for. Three times 33.33 passes; three times 33.3 does not. A child with no `capacity` counts \
     as 0, and a name that is listed twice counts twice. Under a parent with 0% they must add up to 0. From Hadoop \
     3.4, `allow-zero-capacity-sum` lifts the tie between the parent's share and the sum.\n\n\
     Change a capacity, or use weights such as `3w`, which need no sum.";

    CHILDREN_ABOVE_PARENT: Error "children-above-parent", "Absolute children add up to more than their parent",
    "In legacy queue mode the amounts of a parent's children must fit in its own. The calculator decides what is \
     more: the default one looks at memory alone. The dominant one has no nodes to go by at start, and objects \
     only if no resource is less; at a refresh it compares shares of the partition.\n\n\
     Lower the children's amounts, or raise the parent's.";

    MIXED_CAPACITIES: Error "mixed-capacities", "Percentages, weights and amounts are mixed where legacy mode forbids it",
    "In legacy queue mode siblings state their capacities in one way. Below root, an absolute parent has absolute \
     children and no other has. A queue is absolute on all the labels that it has any key for, or on none.\n\n\
     State them alike or, from Hadoop 3.4, set `legacy-queue-mode.enabled` to `false`.";

    BAD_CAPACITY: Error "bad-capacity", "Hadoop cannot read a capacity",
    "A capacity is a plain number (`50`, never `50%`), from Hadoop 3.4 a weight (`3w`), or a vector in brackets on \
     one line (`[memory=12Gi,vcores=6]`). Amounts are whole numbers with no blank beside them. Outside legacy mode \
     a parent's vector may name only registered resource types.\n\n\
     Write the value in one of these forms.";

    CAPACITY_RANGE: Error "capacity-range", "A percentage or a weight is out of range",
    "A capacity lies from 0 to 100, and a weight from 0 to 10000. So does a maximum on a label: only without a \
     label does -1 stand for 100.\n\nWrite a number in the range. An amount goes in brackets.";

    ABOVE_MAXIMUM: Error "above-maximum", "A capacity is above its maximum, or a maximum above its parent's",
    "An absolute capacity must not exceed the absolute maximum, nor that the parent's. A queue with amounts and \
     no maximum takes its parent's. Hadoop 3.3 holds percentages to their maximum too, both as shares of the \
     whole partition; later versions do so only for a reservable queue.\n\nRaise the maximum, or lower the other value.";

    WEIGHT_MAXIMUM: Error "weight-maximum", "A maximum capacity has a weight",
    "A weight shares a guarantee among siblings, and means nothing as a maximum. Outside legacy mode Hadoop \
     refuses one.\n\nWrite a percentage or an amount.";

    LABEL_CAPACITY: Error "absolute-label", "An absolute queue has a label that its parent has no key for",
    "In legacy mode, Hadoop 3.4 and later fail with a NullPointerException when they size such a queue.\n\n\
     Give each ancestor below root a capacity on the label.";

    NO_QUEUES: Error "no-queues", "Root has no children",
    "`yarn.scheduler.capacity.root.queues` must list a queue, unless root creates its own (from Hadoop 3.4).\n\n\
     List one, and check the spelling of the key.";

    BAD_QUEUE_NAME: Error "bad-queue-name", "A list of queues has a name that Hadoop cannot use",
    "A comma followed by nothing but white space, as before a line break, lists a queue with an empty name, and \
     Hadoop fails with \"Metrics source already exists\". Hadoop 3.3 also uses each path as a regular expression.\n\n\
     Remove the comma, or rename the queue.";

    RESERVABLE_PARENT: Error "reservable-parent", "A parent is reservable",
    "Only a queue with no children, listed or created, can be `reservable`.\n\nMove the key to a leaf.";

    BAD_LABEL_KEY: Error "bad-label-key", "A label's key is incomplete",
    "Hadoop cuts the label out of every key that has `accessible-node-labels.` in it, and fails with an index \
     error if no setting follows the label or no queue stands before it.\n\nComplete the key, or remove it.";

    LABEL_ACCESS: Error "label-access", "A queue names a label that it may not use",
    "A queue's `accessible-node-labels` must be among its parent's, and a leaf's `default-node-label-expression` \
     among its own. Root may use every label.\n\nAdd the label further up, or remove it here.";

    BAD_STATE: Error "bad-state", "A queue's state is unknown, or RUNNING under a stopped parent",
    "A state is `RUNNING` or `STOPPED`, in any case and with no white space around it. A queue cannot be set \
     to run under a stopped one. At a refresh a stopped queue stays so until the file says `RUNNING`.\n\n\
     Give parent and child the same state, or leave out the child's.";

    LIFETIME: Error "default-lifetime", "The default lifetime of applications is above the maximum",
    "`default-application-lifetime` must not exceed a `maximum-application-lifetime` above 0, which may be an \
     ancestor's.\n\nLower the default, or raise the maximum.";

    BAD_PARALLEL_APPS: Error "bad-parallel-apps", "A queue's max-parallel-apps is not a plain whole number",
    "Unlike other numbers, this one is not trimmed and cannot be hexadecimal.\n\nWrite digits only.";

    USER_WEIGHT: Error "user-weight", "A user's weight is more than a leaf allows",
    "A weight lies from 0 to 100 divided by the leaf's `minimum-user-limit-percent`, so by default it cannot be \
     above 1. A parent's weights hold for all its leaves.\n\nLower the weight, or the leaf's percentage.";

    BAD_ALLOCATION: Error "bad-allocation", "Hadoop cannot read a queue's maximum-allocation",
    "This key has a syntax of its own: `memory=8G,vcores=4,yarn.io/gpu=2`, with whole numbers, no brackets, and no \
     unit but `M` and `G`. Every name must be a registered resource type.\n\nWrite it in that form.";

    ALLOCATION_ABOVE_CLUSTER: Error "allocation-above-cluster", "A queue allows larger containers than the cluster",
    "A queue's maximum allocation may exceed its parent's, but not the site's: by default 8192 MB and 4 vcores.\n\n\
     Lower it, or raise the site's.";

    ALLOCATION_RANGE: Error "allocation-range", "The site's minimum allocation is 0 or above its maximum",
    "`yarn.scheduler.minimum-allocation-mb` and `-vcores` must be above 0 and at most their maximums.\n\nChange one of the two.";

    BAD_RESOURCE_TYPE: Error "bad-resource-type", "A resource type is not defined as Hadoop requires",
    "`yarn.resource-types` lists each type once, by a valid name, and never memory or vcores. A unit must be one \
     that Hadoop knows, and GPUs and FPGAs have none.\n\nCorrect the list or the type's keys.";

    LATE_RESOURCE_TYPE: Error "late-resource-type", "A resource type is listed where or when it cannot be registered",
    "The ResourceManager registers its types once, at start, from `resource-types.xml` or else `yarn-site.xml`. \
     A type that only the scheduler file, the losing site file or a refresh brings in makes it fail with \
     ResourceNotFoundException.\n\nList the types in `resource-types.xml` alone, and restart.";

    MEMORY_CALCULATOR: Error "memory-calculator", "The site registers resource types that the calculator does not count",
    "With any type besides memory and vcores, Hadoop does not start on its default calculator.\n\n\
     Set `yarn.scheduler.capacity.resource-calculator` to \
     `org.apache.hadoop.yarn.util.resource.DominantResourceCalculator`.";

    UNKNOWN_CLASS: Error "unknown-class", "A policy or calculator is not one that Hadoop has",
    "Hadoop loads these by their full class name, or by a few short ones. Leaves and parents have different \
     ordering policies: `fair` and `fifo` are for leaves, and a queue that creates children is a parent. A class \
     outside `org.apache.hadoop` may be the site's own, and is listed as an assumption.\n\nCorrect the name.";

    NODE_SORTING: Error "node-sorting", "A policy for sorting nodes is incomplete",
    "Each policy that is listed or selected needs `multi-node-sorting.policy.NAME.class`, even `default` once a \
     key selects it, and an interval that is not negative.\n\nSet the class, or remove the name.";

    BAD_STORE: Error "bad-store", "The configuration store is not one that Hadoop has",
    "`yarn.scheduler.configuration.store.class` is one of `file`, `memory`, `leveldb`, `zk` and `fs`.\n\nWrite one of these.";

    SITE_VALUE: Error "site-value", "A setting of the ResourceManager around the scheduler has a value that it refuses",
    "The numbers of attempts and the preemption monitor's interval are above 0, nodes report more often than they \
     expire, and the order of preemption is `userlimit_first` or `priority_first`.\n\nCorrect the value, or remove the key.";

    BAD_TEMPLATE: Error "bad-template", "A leaf-queue-template does not suit its parent",
    "A template may have only its parent's labels, and amounts only under an absolute parent. In Hadoop 3.3 its \
     capacity must also be within its maximum.\n\nChange the template or the parent.";

    NOT_STOPPED: Error "not-stopped", "A refresh removes a queue, or makes it a parent, before it has stopped",
    "A move or a new name is a removal. A stopped queue that still has applications is draining, which does not \
     count.\n\nRefresh with its `state` set to `STOPPED`, wait for its applications, then refresh again. Or restart.";

    CHANGED_KIND: Error "changed-kind", "A refresh turns a parent into another kind of parent",
    "A running parent can neither take up nor give up `auto-create-child-queue`, and a reservable queue cannot \
     get children.\n\nRemove the queue in one refresh and add it in the next, or restart.";

    ALLOCATION_SHRINKS: Error "allocation-shrinks", "A refresh lowers a leaf's maximum allocation",
    "No resource of it may shrink, whether by the leaf's own key, an ancestor's or the site's, and whether or not \
     the leaf is stopped. A `maximum-allocation` that leaves out a resource sets it to 0.\n\nMake the change at a restart.";

    NOT_REFRESHABLE: Error "not-refreshable", "The running configuration cannot be refreshed at all",
    "With a store other than `file`, queues change only through the mutation API. With `auto-create-child-queue` \
     on root or on a parent with listed children, every refresh fails with a ClassCastException.\n\n\
     Use `yarn schedulerconf`, or restart.";

    TREE_TOO_LARGE: Error "tree-too-large", "The queue tree is larger than yarnfit reads",
    "These are yarnfit's limits, far above real use, and not Hadoop's. The message names the one that was passed.\n\n\
     Check whether the file was generated as intended.";

    NEEDS_SITE: Warning "needs-site", "The file works only with a site setting that is not Hadoop's default",
    "With no `yarn-site.xml`, site settings are unknown. yarnfit assumes what the scheduler file needs, such as a \
     resource type or a larger maximum allocation, and lists it.\n\n\
     Put the site files beside the scheduler file, or name one with `--site`, to have it checked.";
}
