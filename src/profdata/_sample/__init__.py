"""Sample profiles, which AutoFDO and llvm-profgen make from hardware samples."""
