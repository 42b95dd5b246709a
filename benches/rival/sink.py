"""The least that any server must do: receive a body. It answers with the number of bytes."""

import socket
import sys
from http.client import parse_headers

CHUNK_BYTES = 1 << 20


def serve(host: str, port: int) -> None:
    chunk = memoryview(bytearray(CHUNK_BYTES))
    with socket.create_server((host, port)) as listener:
        while True:
            with listener.accept()[0] as connection, connection.makefile("rb") as stream:
                stream.readline()
                length, received = int(parse_headers(stream).get("Content-Length", 0)), 0
                while count := stream.readinto(chunk[: length - received]):
                    received += count
                connection.sendall(f"HTTP/1.0 200 OK\r\n\r\n{received}".encode())


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
