from store import Store


def checkout(store: Store, number: int, order: list[str]) -> None:
    if not order:
        raise ValueError(f"order {number} has no items")
    store.save(order)


def refund(order: list[str]) -> None:
    order.clear()


def prune_orders() -> None:
    open("orders.txt", "w").close()
