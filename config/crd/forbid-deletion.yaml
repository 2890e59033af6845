# Enforces deletionPolicy: Forbid. A namespace that is being deleted takes its claims with
# it anyway, and a refusal would only leave it stuck.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: forbid-deletion.kuduoperator.io
spec:
  failurePolicy: Fail
  # One atomic field. With its defaults left out, a server-side apply would conflict with an earlier apply.
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups: [kuduoperator.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [kuduclusters]
        scope: "*"
  validations:
    - expression: oldObject.spec.deletionPolicy != 'Forbid' || namespaceObject.status.phase == 'Terminating'
      reason: Forbidden
      message: >-
        spec.deletionPolicy is Forbid. To delete this KuduCluster, first set it to Retain, which keeps
        the data on its claims, or to Delete, which deletes the data.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: forbid-deletion.kuduoperator.io
spec:
  policyName: forbid-deletion.kuduoperator.io
  validationActions: [Deny]
