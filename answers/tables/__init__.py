"""A table as text, as a chart and as a workbook. No model has a hand in any of them."""
