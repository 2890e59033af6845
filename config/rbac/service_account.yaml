apiVersion: v1
kind: ServiceAccount
metadata:
  name: kudu-operator
