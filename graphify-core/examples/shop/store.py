"""Keeps orders."""


class Store:
    def save(self, order: list[str]) -> None:
        raise NotImplementedError


class DiskStore(Store):
    def save(self, order: list[str]) -> None:
        """Survives a restart."""
        write_file("\n".join(order))


def write_file(text: str) -> None:
    with open("orders.txt", "a") as file:
        file.write(text)
