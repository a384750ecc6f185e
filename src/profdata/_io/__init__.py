"""The only package that opens files. Each module imports only those before it in these lines.

In:  names, choice, remote, streams, inputs (listing), packing, compression, archives, contents.
Out: names, remote, streams, output.
"""
