"""The MCP server that an agent starts. It passes its input and output to the daemon, on loopback.

It runs as a script without site packages, so that it starts at once and stays small.
"""

import os
import socket
import sys
import threading
from contextlib import suppress


def main() -> None:
    daemon = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
    daemon.sendall(os.environ["LARK_TOOLS_TOKEN"].encode())

    def upward() -> None:
        with suppress(OSError):
            while data := os.read(sys.stdin.fileno(), 65536):
                daemon.sendall(data)
            daemon.shutdown(socket.SHUT_WR)

    threading.Thread(target=upward, daemon=True).start()
    with suppress(OSError):
        while data := daemon.recv(65536):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
