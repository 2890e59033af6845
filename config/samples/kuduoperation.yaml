apiVersion: kuduoperator.io/v1alpha1
kind: KuduOperation
metadata: {name: demo-check}
spec:
  cluster: demo
  type: Check
