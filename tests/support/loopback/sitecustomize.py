"""With this folder on PYTHONPATH, Python stops before it uses any address but 127.0.0.1."""

import os
import sys


def _allow_only_loopback(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        address = arguments[1]
        # urllib3 binds ::1 once, without listening, to learn whether there is IPv6.
        if address == ("::1", 0):
            raise OSError("only 127.0.0.1 may be used")
        if isinstance(address, tuple) and address[0] != "127.0.0.1":
            # An exception would be caught, and hide the attempt.
            os.write(2, f"refused: {event} {address}\n".encode())
            os._exit(97)


sys.addaudithook(_allow_only_loopback)
