# The relay's settings; see docs/configuration.md. Put your own queues here.
shutdown-grace: 20s
http:
  host: 0.0.0.0
  port: 8080
  # Every replica needs the same token, or a sign-in would work on only one of them.
  token: "${AFTERWORD_TOKEN}"
queues:
  order.print:
    webhook: {url: "${PRINT_URL}"}
