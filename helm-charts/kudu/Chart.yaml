apiVersion: v2
name: kudu
description: An Apache Kudu cluster with stable addresses
type: application
version: 0.1.0
appVersion: 1.18.1
kubeVersion: ">=1.29.0-0"
keywords: [kudu, database, columnar]
