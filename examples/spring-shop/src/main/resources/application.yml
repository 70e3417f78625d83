spring:
  datasource:
    url: ${DATABASE_URL}
  sql.init.mode: always

# Given as SHOP_SHOPIFY_URL and so on: shopify.url, shopify.token, shopify.secrets, printnode.url, printnode.key, printnode.printer
shop:
  sweep-every: 5m

afterword:
  endpoints:
    key: ${ENDPOINT_KEY}    # openssl rand -base64 32
  queues:
    order.print:
      rate: 10/s    # PrintNode's limit for an account, kept across all instances
      # About ten hours in all, so that no retry comes after the printer has forgotten the idempotency key.
      retry: {attempts: 12, max: 2h}
