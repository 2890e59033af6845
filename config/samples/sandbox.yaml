# A small cluster for hack/sandbox, whose nodes share one clock and have no registry.
apiVersion: kuduoperator.io/v1alpha1
kind: KuduCluster
metadata: {name: demo}
spec:
  image: {repository: localhost/kudu, tag: 1.18.1}
  clock: {source: unsynchronized}
  master:
    resources: {requests: {cpu: 10m, memory: 128Mi}, limits: {memory: 1Gi}}
  tserver:
    replicas: 3
    resources: {requests: {cpu: 10m, memory: 128Mi}, limits: {memory: 1Gi}}
