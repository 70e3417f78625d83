# A job cannot be changed, so each release gets one under a new name. Running it again changes nothing.
apiVersion: batch/v1
kind: Job
metadata:
  name: afterword-migrate-0-2-0
spec:
  backoffLimit: 6
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: migrate
          image: afterword
          args: [migrate, --log-format, json]
          env:
            - name: AFTERWORD_URL
              valueFrom:
                secretKeyRef: {name: afterword, key: url}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 256Mi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
