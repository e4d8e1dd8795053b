"""The compliance matrix of a tender pack: the workbook, reading it back, and the other outputs."""
