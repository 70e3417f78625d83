# The dashboard and the metrics.
apiVersion: v1
kind: Service
metadata:
  name: afterword-relay
spec:
  selector: {app.kubernetes.io/name: afterword-relay}
  # They matter most when a relay is not ready.
  publishNotReadyAddresses: true
  ports:
    - {name: http, port: 8080, targetPort: http}
