"""The fault run: one workload on a real local stack, first in calm and then under seeded faults. See docs/faults.md."""
