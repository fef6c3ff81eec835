"""Starts the benchmark programs and judges their figures against Kiln's targets.

A suite is a module with `run(bench, report)`, listed in main.py. runner.py starts its processes
and report.py prints its tables.
"""
