host: 127.0.0.1
port: 9669
tls: off
