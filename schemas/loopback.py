"""The address that everything local listens on. The stack's launcher needs it before any settings are loaded."""

LOOPBACK = "127.0.0.1"
