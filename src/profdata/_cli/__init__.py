"""The command line: LLVM's syntax and wording in front of the API."""
