"""Reports, workbooks, and the charts that they share with the window."""
