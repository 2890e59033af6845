# A folder on the host's disk. Its size is recorded, not enforced.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: kuduoperator.io/sandbox
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
---
# The same, but its claims cannot grow.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: no-expansion
provisioner: kuduoperator.io/sandbox
volumeBindingMode: WaitForFirstConsumer
---
# A tmpfs of the claim's size, which can fill up. It takes memory, so keep it small.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: size-enforced
provisioner: kuduoperator.io/sandbox
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
---
# A ramfs, on which Kudu refuses to run.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: no-hole-punching
provisioner: kuduoperator.io/sandbox
volumeBindingMode: WaitForFirstConsumer
