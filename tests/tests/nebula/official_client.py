"""Logs in with the official client and prints each statement's rows as JSON: ADDRESS PASSWORD STATEMENT..."""

import json
import sys
from pathlib import Path

from nebulagraph_python import NebulaClient
from nebulagraph_python import py_data_types as types
from nebulagraph_python.data import SSLParam
from nebulagraph_python.value_wrapper import ValueWrapper


def described(element):
    return {
        "graph": element.get_graph(),
        "type": element.get_type(),
        "labels": element.get_labels(),
        "properties": element.get_properties(),
    }


def plain(value):
    match value:
        case ValueWrapper():
            return None if value.is_null() else value.cast()
        case types.Node():
            return {"id": str(value.get_id()), **described(value)}
        case types.Edge():
            ids = {"source": value.get_src_id(), "target": value.get_dst_id(), "rank": value.get_rank()}
            return {key: str(id) for key, id in ids.items()} | {
                "directed": value.is_directed(),
                **described(value),
            }
        case types.Path():
            return value.get_values()
        case types.NRecord():
            return value.get_values_map()
        case types.NVector():
            return value.get_values()
    return str(value)


address, password, *statements = sys.argv[1:]
tls = None
if Path("ca.pem").exists():
    ca, key, cert = (Path(name).read_bytes() for name in ("ca.pem", "client.key", "client.pem"))
    tls = SSLParam(ca_crt=ca, private_key=key, cert=cert)
client = NebulaClient(
    address, "root", password, enable_tls=tls is not None, ssl_param=tls, connect_timeout_ms=60000
)
print(json.dumps([[row.values() for row in client.execute(text)] for text in statements], default=plain))
client.close()
