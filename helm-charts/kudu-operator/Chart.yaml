apiVersion: v2
name: kudu-operator
description: The operator that runs Apache Kudu clusters from KuduCluster objects
type: application
# make generate copies both from the version of the chart kudu.
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [kudu, database, operator]
