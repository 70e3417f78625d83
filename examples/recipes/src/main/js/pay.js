async function pay(client, orderId, rest) {
  await client.query('begin');
  try {
    await client.query('insert into payment (order_id) values ($1)', [orderId]);
    await client.query('select afterword.stage($1, $2::json)', ['order.paid', JSON.stringify({ orderId })]);
    await rest();
    await client.query('commit');
  } catch (error) {
    await client.query('rollback');
    throw error;
  }
}
