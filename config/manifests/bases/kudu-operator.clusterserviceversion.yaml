# `make bundle` adds the version, Deployment, rights, examples, related images, description.md and icon.svg.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: kudu-operator.v0.0.0
  annotations:
    capabilities: Full Lifecycle
    categories: Database,Big Data
    description: Runs Apache Kudu, and moves its data safely when you scale, restart or upgrade it.
    operatorframework.io/suggested-namespace: kudu-operator-system
    features.operators.openshift.io/fips-compliant: "false"
    features.operators.openshift.io/proxy-aware: "false"
    features.operators.openshift.io/tls-profiles: "false"
    features.operators.openshift.io/token-auth-aws: "false"
    features.operators.openshift.io/token-auth-azure: "false"
    features.operators.openshift.io/token-auth-gcp: "false"
spec:
  displayName: Operator for Apache Kudu
  provider: {name: The kudu-operator project}
  keywords: [kudu, database, columnar, analytics]
  links:
    - {name: Apache Kudu, url: "https://kudu.apache.org"}
  maturity: alpha
  minKubeVersion: 1.30.0
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: SingleNamespace, supported: true}
    - {type: MultiNamespace, supported: true}
    - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
      - name: kuduclusters.kuduoperator.io
        kind: KuduCluster
        version: v1alpha1
        displayName: Kudu cluster
        description: An Apache Kudu cluster, with its masters, its tablet servers and their disks.
        resources:
          - {kind: StatefulSet, version: v1, name: ""}
          - {kind: Pod, version: v1, name: ""}
          - {kind: Job, version: v1, name: ""}
          - {kind: PersistentVolumeClaim, version: v1, name: ""}
          - {kind: Service, version: v1, name: ""}
          - {kind: Ingress, version: v1, name: ""}
          - {kind: NetworkPolicy, version: v1, name: ""}
          - {kind: PodDisruptionBudget, version: v1, name: ""}
          - {kind: ConfigMap, version: v1, name: ""}
          - {kind: Secret, version: v1, name: ""}
          - {kind: ServiceAccount, version: v1, name: ""}
        specDescriptors:
          - path: tserver
            displayName: Tablet servers
            description: The servers that keep the rows.
          - path: tserver.replicas
            displayName: Tablet server count
            description: The operator moves the data to match.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:podCount"]
          - path: tserver.storage.size
            displayName: Data volume size
            description: Such as 50Gi. It can grow, but not shrink.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:text"]
          - path: tserver.storage.dataDisks
            displayName: Data volumes per server
            description: Cannot be changed later.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:number"]
          - path: tserver.storage.storageClassName
            displayName: Data storage class
            description: Cannot be changed later.
            x-descriptors: ["urn:alm:descriptor:io.kubernetes:StorageClass"]
          - path: tserver.resources
            displayName: Tablet server resources
            description: Kudu's memory limit and block cache follow the memory limit.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:resourceRequirements"]
          - path: master
            displayName: Masters
            description: The servers that keep the catalog of tables.
          - path: master.replicas
            displayName: Master count
            description: One, three or five.
          - path: master.storage.size
            displayName: Master volume size
            description: Such as 10Gi. It can grow, but not shrink.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:text"]
          - path: master.storage.storageClassName
            displayName: Master storage class
            description: Cannot be changed later.
            x-descriptors: ["urn:alm:descriptor:io.kubernetes:StorageClass"]
          - path: master.resources
            displayName: Master resources
            description: CPU and memory of each master.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:resourceRequirements"]
          - path: image
            displayName: Image
            description: The Kudu image that every server runs.
          - path: image.repository
            displayName: Repository
            description: The image's name, without a tag.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:text"]
          - path: image.tag
            displayName: Tag
            description: A new tag upgrades Kudu one server at a time.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:text"]
          - path: image.pullPolicy
            displayName: Pull policy
            description: When the kubelet pulls the image.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:imagePullPolicy"]
          - path: deletionPolicy
            displayName: Deletion policy
            description: Retain keeps the data and Delete deletes it. Forbid needs the admission policy in the operator's description.
          - path: monitoring
            displayName: Monitoring
            description: Has Prometheus scrape the servers.
          - path: rebalance
            displayName: Rebalancing
            description: How replicas and leaders are evened out.
          - path: rebalance.enabled
            displayName: Even out the data
            description: Servers that are scaled away are drained either way.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:booleanSwitch"]
          - path: rebalance.engine
            displayName: Rebalancer
            description: The operator's own, or Kudu's in a Job.
          - path: networkPolicy
            displayName: Network policy
            description: Who may connect. Anyone who can is a superuser.
          - path: networkPolicy.enabled
            displayName: Restrict connections
            description: Admits only this namespace, the operator and the listed peers.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:booleanSwitch"]
          - path: external
            displayName: Outside clients
            description: Gives every server a NodePort or LoadBalancer address.
          - path: jobs
            displayName: Jobs
            description: Labels and annotations for the pods of all Jobs.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: paused
            displayName: Paused
            description: The operator changes nothing, and keeps reporting.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:booleanSwitch"]
          - path: hibernated
            displayName: Hibernated
            description: Stops every pod, and keeps every disk and address.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:booleanSwitch"]
          - path: clock
            displayName: Clock
            description: Where Kudu gets its time from.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: flags
            displayName: Kudu flags
            description: Flags by name, for masters and tablet servers.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: clusterDomain
            displayName: Cluster domain
            description: The DNS domain of Kubernetes. Cannot be changed later.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:text", "urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: serviceAccount
            displayName: Service account
            description: The identity of the pods.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: security
            displayName: Security
            description: Kerberos, and HTTPS for the web UIs.
          - path: commonLabels
            displayName: Common labels
            description: Labels for every object and pod.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: commonAnnotations
            displayName: Common annotations
            description: Annotations for every object.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: patches
            displayName: Patches
            description: Edits to the rendered objects, for what no other field covers.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: adopt
            displayName: Adopt a Helm release
            description: Takes over the release of the same name, with no restart.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:booleanSwitch", "urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: rebuildOnLostNode
            displayName: Rebuild on a lost node
            description: Rebuilds a server with empty disks when its local volume's node is gone.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:booleanSwitch", "urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: suspend
            displayName: Suspended server
            description: A pod that runs with its disks but without Kudu, for repairs.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:text", "urn:alm:descriptor:com.tectonic.ui:advanced"]
          - path: overrideRule
            displayName: Overridden safety rule
            description: A rule that no longer blocks restarts, at the price of an outage.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]
        statusDescriptors:
          - path: conditions
            displayName: Conditions
            description: Ready, Available, Reconciling, Stalled and Balanced.
            x-descriptors: ["urn:alm:descriptor:io.kubernetes.conditions"]
          - path: plan.summary
            displayName: Progress
            description: The running operation and its current step.
            x-descriptors: ["urn:alm:descriptor:text"]
          - path: masterAddresses
            displayName: Master addresses
            description: What clients connect to.
            x-descriptors: ["urn:alm:descriptor:text"]
          - path: version
            displayName: Kudu version
            description: Several during an upgrade.
            x-descriptors: ["urn:alm:descriptor:text"]
          - path: clusterID
            displayName: Cluster ID
            description: The ID that Kudu gave the cluster.
            x-descriptors: ["urn:alm:descriptor:text"]
          - path: readyMasters
            displayName: Ready masters
            description: Masters that answer.
            x-descriptors: ["urn:alm:descriptor:text"]
          - path: readyTservers
            displayName: Ready tablet servers
            description: Tablet servers that are registered and answer.
            x-descriptors: ["urn:alm:descriptor:text"]
          - path: tablets.healthy
            displayName: Healthy tablets
            description: Tablets with a leader and all of their replicas.
            x-descriptors: ["urn:alm:descriptor:text"]
          - path: tablets.underReplicated
            displayName: Under-replicated tablets
            description: Tablets that serve with too few replicas.
            x-descriptors: ["urn:alm:descriptor:text"]
          - path: tablets.unavailable
            displayName: Unavailable tablets
            description: Tablets without a leader or a majority.
            x-descriptors: ["urn:alm:descriptor:text"]
          - path: rebalancer.state
            displayName: Kudu's rebalancer
            description: How its latest run stands.
            x-descriptors: ["urn:alm:descriptor:text"]
      - name: kuduoperations.kuduoperator.io
        kind: KuduOperation
        version: v1alpha1
        displayName: Kudu operation
        description: A restart, rebalance, disk replacement, check or job that is carried out once.
        resources:
          - {kind: Job, version: v1, name: ""}
        specDescriptors:
          - path: cluster
            displayName: Cluster
            description: The KuduCluster to work on.
            x-descriptors: ["urn:alm:descriptor:io.kubernetes:kuduoperator.io:v1alpha1:KuduCluster"]
          - path: type
            displayName: Type
            description: What to do.
          - path: restart
            displayName: Restart
            description: The role or server to restart. Without it, every server.
          - path: replace
            displayName: Replace
            description: The UUID of the server that gets new disks.
          - path: check
            displayName: Check
            description: The tables to check. Without it, every table.
          - path: job
            displayName: Job
            description: The container to run.
          - path: cancel
            displayName: Cancel
            description: Ends the operation as soon as that is safe.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:booleanSwitch"]
          - path: ttlSecondsAfterFinished
            displayName: Clean-up
            description: Seconds until the finished operation is deleted. Leave it out under GitOps.
            x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]
        statusDescriptors:
          - path: phase
            displayName: Phase
            description: Pending, Running, Succeeded, Failed or Cancelled.
            x-descriptors: ["urn:alm:descriptor:io.kubernetes.phase"]
          - path: message
            displayName: Message
            description: What it is doing, or how it ended.
            x-descriptors: ["urn:alm:descriptor:text"]
          - path: conditions
            displayName: Conditions
            description: Ready, Reconciling and Stalled.
            x-descriptors: ["urn:alm:descriptor:io.kubernetes.conditions"]
      - name: kudubackups.kuduoperator.io
        kind: KuduBackup
        version: v1alpha1
        displayName: Kudu backup
        description: Full and incremental backups of tables, once or on a schedule.
        resources:
          - {kind: Job, version: v1, name: ""}
        specDescriptors:
          - {path: cluster, displayName: Cluster, description: "The KuduCluster to back up.", x-descriptors: ["urn:alm:descriptor:io.kubernetes:kuduoperator.io:v1alpha1:KuduCluster"]}
          - {path: tables, displayName: Tables, description: "Without any, every table."}
          - {path: storage, displayName: Storage, description: "A claim or an S3 bucket."}
          - {path: schedule, displayName: Schedule, description: "When to run again, as for cron."}
          - {path: suspend, displayName: Suspend, description: "Starts no further run."}
          - {path: fullEvery, displayName: Full backups, description: "The time between full backups."}
          - {path: retention, displayName: Retention, description: "Which backups are kept. Without it, all."}
          - {path: spark, displayName: Spark, description: "The image, jars, executors and resources.", x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]}
        statusDescriptors:
          - {path: phase, displayName: Phase, description: "How the latest run stands.", x-descriptors: ["urn:alm:descriptor:io.kubernetes.phase"]}
          - {path: message, displayName: Message, description: "What it waits for, is doing or did.", x-descriptors: ["urn:alm:descriptor:text"]}
          - {path: conditions, displayName: Conditions, description: "Ready, Reconciling and Stalled.", x-descriptors: ["urn:alm:descriptor:io.kubernetes.conditions"]}
          - {path: lastSuccess.pointInTime, displayName: Last good backup, description: "The moment whose rows it holds.", x-descriptors: ["urn:alm:descriptor:text"]}
      - name: kudurestores.kuduoperator.io
        kind: KuduRestore
        version: v1alpha1
        displayName: Kudu restore
        description: Creates tables from backups, and never overwrites one.
        resources:
          - {kind: Job, version: v1, name: ""}
        specDescriptors:
          - {path: cluster, displayName: Cluster, description: "The KuduCluster that gets the tables.", x-descriptors: ["urn:alm:descriptor:io.kubernetes:kuduoperator.io:v1alpha1:KuduCluster"]}
          - {path: backup, displayName: Backup, description: "The KuduBackup to restore from."}
          - {path: storage, displayName: Storage, description: "A claim or an S3 bucket, in place of a KuduBackup."}
          - {path: tables, displayName: Tables, description: "Without any, every table."}
          - {path: pointInTime, displayName: Point in time, description: "Restores the newest backups up to this time."}
          - {path: rename, displayName: New names, description: "New names for single tables."}
          - {path: tableSuffix, displayName: Suffix, description: "Is added to each name."}
          - {path: newDatabaseName, displayName: Database, description: "Replaces the database in each name."}
          - {path: removeImpalaPrefix, displayName: Remove the Impala prefix, description: "For a cluster that uses the Hive Metastore."}
          - {path: skipExisting, displayName: Skip existing tables, description: "Leaves out the tables whose name is taken."}
          - {path: spark, displayName: Spark, description: "The image, jars, executors and resources.", x-descriptors: ["urn:alm:descriptor:com.tectonic.ui:advanced"]}
        statusDescriptors:
          - {path: phase, displayName: Phase, description: "How the latest run stands.", x-descriptors: ["urn:alm:descriptor:io.kubernetes.phase"]}
          - {path: message, displayName: Message, description: "What it waits for, is doing or did.", x-descriptors: ["urn:alm:descriptor:text"]}
          - {path: conditions, displayName: Conditions, description: "Ready, Reconciling and Stalled.", x-descriptors: ["urn:alm:descriptor:io.kubernetes.conditions"]}
