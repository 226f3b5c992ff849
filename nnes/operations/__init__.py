"""What a command does beyond one library call. An operation takes plain values, returns data, and never prints."""
