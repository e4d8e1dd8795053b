"""Copy, verify, delete: moves rows between databases, and deletes none that it has not found at the other end."""
