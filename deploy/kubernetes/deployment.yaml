apiVersion: apps/v1
kind: Deployment
metadata:
  name: afterword-relay
spec:
  replicas: 2
  # An old relay stops only when a new one is ready, which is after the migration.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: afterword-relay}
  template:
    metadata:
      labels: {app.kubernetes.io/name: afterword-relay}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      # Longer than shutdown-grace, so that attempts in flight can finish.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: relay
          image: afterword
          args: [relay, --config, /etc/afterword/relay.yaml, --log-format, json]
          env:
            # As a file, so that a rotated password needs no restart.
            - name: AFTERWORD_URL_FILE
              value: /var/run/afterword/url
            - name: AFTERWORD_TOKEN
              valueFrom:
                secretKeyRef: {name: afterword, key: token}
            - name: PRINT_URL
              valueFrom:
                secretKeyRef: {name: afterword, key: print-url}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 2
            failureThreshold: 60
          # A restart cannot mend the database, so its outage fails only the readiness probe.
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/afterword, readOnly: true}
            - {name: secret, mountPath: /var/run/afterword, readOnly: true}
            # Kafka's compression libraries unpack their native code here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: afterword-relay}
        - name: secret
          secret:
            secretName: afterword
            items: [{key: url, path: url}]
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
