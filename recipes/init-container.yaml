# Runs doctor before a pod's work. IMAGE is your own, with ipc-cts on its PATH, where the wheel and the .deb put it.
# Give both containers the same image, user, mounts and number of GPUs, since those are what is being checked.
apiVersion: v1
kind: Pod
metadata: { name: checked-work }
spec:
  restartPolicy: Never
  # The securityContexts are for the `restricted` Pod Security Standard. Use those that your work has.
  securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: RuntimeDefault } }
  volumes:
    - { name: shm, emptyDir: { medium: Memory } }
    - { name: tmp, emptyDir: {} } # doctor needs one, even under readOnlyRootFilesystem
  initContainers:
    - name: doctor
      image: IMAGE
      # Exit code 2 lets the work start: doctor could not tell, and its log says why. A missing program gives 127.
      command: [sh, -c, "ipc-cts doctor --for pytorch,nccl; code=$?; [ $code = 2 ] || exit $code"]
      # So that `kubectl describe pod` shows the end of the report.
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext: &unprivileged { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
      resources: &gpus
        limits: { nvidia.com/gpu: 2 }
      volumeMounts: &mounts
        - { name: shm, mountPath: /dev/shm }
        - { name: tmp, mountPath: /tmp }
  containers:
    - name: work
      image: IMAGE
      securityContext: *unprivileged
      resources: *gpus
      volumeMounts: *mounts
