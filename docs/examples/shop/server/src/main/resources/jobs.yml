nightly:
  - bean: orderService
    method: expireUnpaid
