# Runs the two halves of `ipc-cts pair` in one pod. IMAGE is your own, with ipc-cts on its PATH.
# Both containers must get the same GPU. NVIDIA's device plugin shares one only under time-slicing or MPS, and then hands
# out replicas of any of the node's GPUs. A ResourceClaim that both name is always the same GPU. It needs Kubernetes 1.34
# and NVIDIA's DRA driver. An API server admits this under the `restricted` Pod Security Standard; no kubelet has run it.
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: { name: one-gpu }
spec:
  devices:
    requests: [{ name: gpu, exactly: { deviceClassName: gpu.nvidia.com } }]
---
apiVersion: v1
kind: Pod
metadata: { name: ipc-cts-pair }
spec:
  restartPolicy: Never
  shareProcessNamespace: true
  securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: RuntimeDefault } }
  resourceClaims: [{ name: gpu, resourceClaimName: one-gpu }]
  volumes:
    - { name: shared, emptyDir: {} }
    - { name: shm, emptyDir: { medium: Memory } }
  containers:
    - name: export
      image: IMAGE
      command: [ipc-cts, pair, export, --dir, /shared]
      securityContext: &unprivileged { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
      resources: { claims: [{ name: gpu }] }
      volumeMounts: &mounts
        - { name: shared, mountPath: /shared }
        - { name: shm, mountPath: /dev/shm }
    - name: import
      image: IMAGE
      command: [ipc-cts, pair, import, --dir, /shared]
      securityContext: *unprivileged
      resources: { claims: [{ name: gpu }] }
      volumeMounts: *mounts
