nightly:
  run: orders.prune_orders
