"""The outputs of llvm-cov, as LLVM 22 writes them."""
