apiVersion: kuduoperator.io/v1alpha1
kind: KuduCluster
metadata: {name: demo}
spec:
  tserver: {replicas: 3}
