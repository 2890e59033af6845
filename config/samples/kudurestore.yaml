apiVersion: kuduoperator.io/v1alpha1
kind: KuduRestore
metadata: {name: from-nightly}
spec:
  cluster: demo
  backup: nightly
  tableSuffix: _restored
