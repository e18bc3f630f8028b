"""Whole systems: training a model folder from parallel text, and translating with one."""
