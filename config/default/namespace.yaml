apiVersion: v1
kind: Namespace
metadata:
  name: kudu-operator-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
