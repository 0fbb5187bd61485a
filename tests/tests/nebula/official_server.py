"""Runs a query against a server made of the official messages, and prints what it saw: BINARY RESPONSE"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from nebulagraph_python.proto import common_pb2, graph_pb2, graph_pb2_grpc

requests = []


class Service(graph_pb2_grpc.GraphServiceServicer):
    def Authenticate(self, request, _):  # noqa: N802
        protocol = request.client_info.protocol_version.decode()
        requests.append([request.username.decode(), json.loads(request.auth_info), protocol])
        return graph_pb2.AuthResponse(status=common_pb2.Status(code=b"00000"), session_id=-2)

    def Execute(self, request, _):  # noqa: N802
        requests.append([request.session_id, request.stmt.decode()])
        return graph_pb2.ExecuteResponse.FromString(Path(sys.argv[2]).read_bytes())


server = grpc.server(ThreadPoolExecutor(1))
graph_pb2_grpc.add_GraphServiceServicer_to_server(Service(), server)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
command = [sys.argv[1], "query", "SHOW GRAPHS", "--port", str(port), "--user", "ada"]
printed = subprocess.check_output(command, env={"NEBULA_PASSWORD": '密"码'}, encoding="utf-8")
server.stop(60).wait()
print(json.dumps({"requests": requests, "printed": printed}))
