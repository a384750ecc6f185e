"""What a memory profile holds, whatever its encoding."""
