"""Starts, breaks and stops Hadoop's daemons on loopback."""
